#include "report/recovery/derived_nodes.h"

#include <fnmatch.h>

#include "report/recovery/analysis.h"

/* A program's own base classes are cast to types that the code nearby need not mention. */
static bool is_base_node(const struct type *type)
{
	static const char *const patterns[] = {
		"* std::*_node_base",	     /* libstdc++ */
		"* std::__1::*_node_base<*", /* libc++ */
		"struct alloc::collections::btree::node::LeafNode<*",
	};

	for (size_t i = 0; i < ARRAY_SIZE(patterns); i++)
		if (!fnmatch(patterns[i], type->name, 0))
			return true;
	return false;
}

/* A constant distance is not enough: it may lead to p[2], or through container_of(). */
static bool is_indexed_past(const struct fact *fact)
{
	return fact->type->kind == TYPE_STRUCT && fact->position >= (int64_t)fact->type->size &&
	       !(fact->flags & (FACT_ALONE | FACT_IN_ARRAY | FACT_MAY_BE_MEMBER | FACT_GUESSED)) &&
	       fact->stride;
}

static bool is_past_head(const struct fact *fact)
{
	const struct type *type = fact->type;

	if (type->kind != TYPE_STRUCT || !type->member_count ||
	    fact->flags & (FACT_ALONE | FACT_IN_ARRAY | FACT_MAY_BE_MEMBER))
		return false;
	const struct member *last = &type->members[type->member_count - 1];

	return fact->position >= (int64_t)(last->offset + last->size);
}

/* With the head itself, or with its members one by one, as a macro would repeat them. */
static bool begins_as(const struct type *type, const struct type *head)
{
	size_t same = 0;

	if (!type_is_aggregate(type) || !type->member_count)
		return false;
	while (same < MIN(type->member_count, head->member_count) &&
	       type->members[same].offset == head->members[same].offset &&
	       !strcmp(type->members[same].name, head->members[same].name))
		same++;
	return same == head->member_count || begins_as(type->members[0].type, head);
}

/* The head and two kinds at least. The rest may be padding, or the link of a free list. */
static bool is_union_of_kinds(const struct type *type, const struct type *head)
{
	size_t kinds = 0;

	for (size_t i = 0; i < type->member_count; i++)
		kinds += begins_as(type->members[i].type, head);
	return kinds >= 3 && 2 * kinds > type->member_count;
}

/* Whether the position is in the part that `type` adds to the `others` that it begins with. */
static bool is_in_own_part(struct type *type, const type_vector *others, int64_t position)
{
	vector_each(other, others)
		if ((*other)->size < type->size && position < (int64_t)(*other)->size &&
		    layout_holds((struct spot){ .type = type }, *other))
			return false;
	return position < (int64_t)type->size;
}

/* Where one of the `others` ends, its payload is likelier than a bounded array of `type`. */
static bool may_be_payload(struct type *type, const type_vector *others, int64_t position)
{
	int64_t tail = layout_flexible_start(type, false);

	vector_each(other, others)
		if (position == (int64_t)(*other)->size && (tail < 0 || position < tail) &&
		    !layout_holds((struct spot){ .type = type }, *other))
			return true;
	return false;
}

static bool suits_rule(struct type *type, const struct fact *base, const type_vector *types,
		       enum rule rule)
{
	if (rule == RULE_VARIANT)
		return is_union_of_kinds(type, base->type);
	return rule == RULE_DERIVED_NODE || (is_in_own_part(type, types, base->position) &&
					     !may_be_payload(type, types, base->position));
}

static void add_fitting(const struct analysis *analysis, uint64_t address, const struct fact *base,
			struct access_shape shape, enum rule rule, struct fact_set *fitting)
{
	AUTO_VECTOR type_vector types = { 0 };
	struct reading unused;

	if (rule == RULE_DERIVED_NODE)
		debug_info_list_derived(analysis->debug_info, address, base->type, &types);
	else
		debug_info_list_extensions(
			analysis->debug_info, address, base->type,
			rule == RULE_VARIANT ? EXTENSION_UNION : EXTENSION_STRUCT, &types);
	vector_each(type, &types) {
		struct fact fact = { *type, NULL, base->position, base->stride, FACT_GUESSED };

		if (fact_read(&fact, shape, &unused) && suits_rule(*type, base, &types, rule))
			fact_set_add_by(fitting, fact, rule);
	}
}

void derived_nodes_add_fact(const struct analysis *analysis, uint32_t index,
			    struct access_shape shape, struct fact_set *facts)
{
	uint64_t address = analysis->graph->instructions.at[index].address;
	struct fact_set fitting = { 0 };

	if (!analysis->debug_info)
		return;
	each_fact(base, facts) {
		if (base->position >= (int64_t)base->type->size && is_base_node(base->type))
			add_fitting(analysis, address, base, shape, RULE_DERIVED_NODE, &fitting);
		else if (is_indexed_past(base))
			add_fitting(analysis, address, base, shape, RULE_EXTENSION, &fitting);
		else if (is_past_head(base))
			add_fitting(analysis, address, base, shape, RULE_VARIANT, &fitting);
	}
	/* No cast can name a type that has no name. */
	if (fitting.count == 1 && !strstr(fitting.at->type->name, " (anonymous at "))
		fact_set_add_moved(facts, &fitting, 0, 0);
}

bool derived_nodes_read_bare(struct fact_set *facts, struct reading *ret)
{
	each_fact(fact, facts) {
		if (fact->type->member_count || fact->position < 0 ||
		    fnmatch("class *::btree_node<*", fact->type->name, 0))
			continue;
		*ret = (struct reading){ .spot = { fact->type, 0, true }, .via = fact->via };
		facts->rules |= rule_bit(RULE_BARE_NODE);
		return true;
	}
	return false;
}

/* Whether RULE_ARRAY_STEP would take the struct for an element, on no other evidence. */
static bool passes_for_element(const struct fact *fact, uint64_t stride)
{
	const struct type *type = fact->type;

	return stride && type->kind == TYPE_STRUCT && type->size && !(stride % type->size) &&
	       !(fact->flags & (FACT_ALONE | FACT_IN_ARRAY)) &&
	       layout_flexible_start(type, true) < 0;
}

/* That of its flexible array, or NULL. */
static const struct type *table_element(const struct type *table)
{
	return layout_flexible_start(table, false) < 0
		       ? NULL
		       : type_element(table->members[table->member_count - 1].type);
}

/* Counts the structs that begin with `head` and end in a table of that stride, and gives one. */
static size_t find_tables(const struct analysis *analysis, const struct type *head, uint64_t stride,
			  struct type **ret)
{
	AUTO_VECTOR type_vector types = { 0 };
	size_t count = 0;

	debug_info_list_extensions(analysis->debug_info, analysis->entry, head, EXTENSION_TABLE,
				   &types);
	vector_each(type, &types) {
		const struct type *element = table_element(*type);

		if (!element || type_same(element, head))
			continue;
		/* An unrolled loop steps by several elements. */
		if (element->size != stride &&
		    (element->size <= head->size || stride % element->size))
			continue;
		*ret = *type;
		count++;
	}
	return count;
}

void derived_nodes_replace_heads(const struct analysis *analysis, uint64_t stride,
				 struct fact_set *facts)
{
	struct fact_set kept = { .rules = facts->rules }, tables = { 0 };

	if (!analysis->debug_info)
		return;
	each_fact(fact, facts) {
		struct fact table = { NULL, NULL, fact->position, fact->stride, 0 };
		size_t count = passes_for_element(fact, stride)
				       ? find_tables(analysis, fact->type, stride, &table.type)
				       : 0;

		if (!count) {
			kept.at[kept.count++] = *fact;
			continue;
		}
		kept.rules |= rule_bit(RULE_TABLE_HEAD);
		/* A step of just the head's size may as well be to the next of an array. */
		if (count == 1 && stride > fact->type->size)
			fact_set_add(&tables, table);
	}
	fact_set_add_moved(&kept, &tables, 0, 0);
	*facts = kept;
}
