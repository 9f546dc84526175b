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

/* Whether the position is in the part that `type` adds to the `others` that it begins with. */
static bool is_in_own_part(struct type *type, const type_vector *others, int64_t position)
{
	vector_each(other, others)
		if ((*other)->size < type->size && position < (int64_t)(*other)->size &&
		    layout_holds((struct spot){ .type = type }, *other))
			return false;
	return position < (int64_t)type->size;
}

static void add_fitting(const struct fact *base, const type_vector *types,
			struct access_shape shape, enum rule rule, struct fact_set *fitting)
{
	struct reading unused;

	vector_each(type, types) {
		struct fact fact = { *type, NULL, base->position, base->stride, FACT_GUESSED };

		if (fact_read(&fact, shape, &unused) &&
		    (rule == RULE_DERIVED_NODE || is_in_own_part(*type, types, base->position)))
			fact_set_add_by(fitting, fact, rule);
	}
}

void derived_nodes_add_fact(const struct analysis *analysis, uint32_t index,
			    struct access_shape shape, struct fact_set *facts)
{
	uint64_t address = analysis->graph->instructions.at[index].address;
	struct fact_set fitting = { 0 };

	each_fact(base, facts) {
		AUTO_VECTOR type_vector types = { 0 };

		if (base->position >= (int64_t)base->type->size && is_base_node(base->type)) {
			debug_info_list_derived(analysis->debug_info, address, base->type, &types);
			add_fitting(base, &types, shape, RULE_DERIVED_NODE, &fitting);
		} else if (analysis->debug_info && is_indexed_past(base)) {
			debug_info_list_extensions(analysis->debug_info, address, base->type,
						   &types);
			add_fitting(base, &types, shape, RULE_EXTENSION, &fitting);
		}
	}
	if (fitting.count == 1)
		fact_set_add_moved(facts, &fitting, 0, 0);
}
