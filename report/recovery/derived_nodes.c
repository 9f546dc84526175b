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

void derived_nodes_add_fact(const struct analysis *analysis, uint32_t index,
			    struct access_shape shape, struct fact_set *facts)
{
	struct fact_set fitting = { 0 };
	struct reading unused;

	each_fact(base, facts) {
		AUTO_VECTOR type_vector nodes = { 0 };

		if (base->position < (int64_t)base->type->size || !is_base_node(base->type))
			continue;
		debug_info_list_derived(analysis->debug_info,
					analysis->graph->instructions.at[index].address, base->type,
					&nodes);
		vector_each(type, &nodes) {
			struct fact node = { *type, NULL, base->position, base->stride,
					     FACT_GUESSED };

			if (fact_read(&node, shape, &unused))
				fact_set_add(&fitting, node);
		}
	}
	if (fitting.count == 1)
		fact_set_add_by(facts, fitting.at[0], RULE_DERIVED_NODE);
}
