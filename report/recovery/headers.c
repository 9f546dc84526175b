#include "report/recovery/analysis.h"

enum {
	DEEPEST_PHI = 2
};

static bool takes_anything(const struct conversion *helper)
{
	return !helper->from || helper->from->is_byte;
}

/* Where the pointer is in the header, if that ends in a flexible array; or else -1. */
static int64_t payload_start(const struct conversion *helper)
{
	return layout_flexible_start(helper->to, true);
}

/* Most helpers are getters or plain casts, so either the shape or the name must show a header. */
static bool leads_to_header(const struct conversion *helper)
{
	const struct type *to = helper->to;

	if (to->kind != TYPE_STRUCT || (helper->from && type_same(helper->from, to)))
		return false;
	return (takes_anything(helper) && payload_start(helper) > 0) ||
	       strcasestr(to->name, "header") || strcasestr(to->name, "hdr");
}

static const conversion_vector *header_helpers(struct analysis *analysis)
{
	AUTO_VECTOR conversion_vector all = { 0 };

	if (!analysis->headers.are_listed && analysis->debug_info)
		debug_info_list_conversions(analysis->debug_info, analysis->entry, &all);
	analysis->headers.are_listed = true;
	vector_each(helper, &all)
		if (leads_to_header(helper))
			vector_push(&analysis->headers.helpers, *helper);
	return &analysis->headers.helpers;
}

/*
 * Whether a value of no type is a pointer as it was stored or passed, but for tag bits. One that
 * was stepped or indexed may be inside an array, where the previous element is no header.
 */
static bool is_whole_pointer(const struct analysis *analysis, struct value value, int depth)
{
	const struct root *root = root_of(analysis, value);

	if (value.offset || root->narrow || depth > DEEPEST_PHI)
		return false;
	if (root->kind == ROOT_IS_LOAD || root->kind == ROOT_IS_MULTIPLE ||
	    key_table_find(&analysis->seeds.void_pointers, value))
		return true;
	if (root->kind != ROOT_IS_JOIN)
		return false;
	vector_each(from, &analysis->blocks.at[root->block].predecessors)
		if (!is_whole_pointer(analysis, exit_state(analysis, *from)[root->key.location],
				      depth + 1))
			return false;
	return true;
}

/* The fact about the nearest object after the address, or NULL. None may put it in an array. */
static const struct fact *next_object(const struct fact_set *facts)
{
	const struct fact *next = NULL;

	each_fact(fact, facts) {
		if (fact->stride || fact->flags & FACT_IN_ARRAY)
			return NULL;
		if (fact->position < 0 && (!next || fact->position > next->position))
			next = fact;
	}
	return next;
}

void headers_add_fact(struct analysis *analysis, struct value address, struct access_shape shape,
		      struct fact_set *facts)
{
	const struct fact *object = next_object(facts);
	int64_t position = object ? object->position : address.offset;
	/* A flexible array proves where the header ends, so those that have one come first. */
	struct fact_set flexible = { 0 }, plain = { 0 };
	struct reading unused;

	if (position + shape.size > 0 ||
	    (!object &&
	     (facts->count || !is_whole_pointer(analysis, (struct value){ address.root, 0 }, 0))))
		return;
	vector_each(helper, header_helpers(analysis)) {
		int64_t start = payload_start(helper);
		struct fact header = fact_make(
			helper->to, position + (start < 0 ? (int64_t)helper->to->size : start),
			FACT_GUESSED);

		if ((takes_anything(helper) || (object && type_same(helper->from, object->type))) &&
		    fact_read(&header, shape, &unused))
			fact_set_add(start < 0 ? &plain : &flexible, header);
	}
	const struct fact_set *best = flexible.count ? &flexible : &plain;

	if (best->count == 1)
		fact_set_add_by(facts, best->at[0], RULE_HEADER);
}
