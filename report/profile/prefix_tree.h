/*
 * prefix_tree: a trie of sequences of 32-bit labels, such as call stacks. Each distinct prefix is a
 * node with a dense id, greater than its parent's. A node that directly follows its parent needs no
 * index, so add whole sequences, one at a time: each then costs a hash only where it branches.
 * A zeroed tree is empty.
 */
#pragma once

#include "common/base/key_table.h"

struct prefix_node {
	uint32_t parent; /* or NO_ID */
	uint32_t label;
};

struct prefix_tree {
	VECTOR(struct prefix_node) nodes;
	KEY_TABLE(struct {
		struct prefix_node key;
		uint32_t id;
	}) branches;
};

/* The child with that label, which is added if need be. */
static inline uint32_t prefix_tree_extend(struct prefix_tree *tree, uint32_t parent, uint32_t label)
{
	uint32_t id = parent + 1; /* 0 for a root */
	bool added = id >= tree->nodes.count;

	if (!added && (tree->nodes.at[id].parent != parent || tree->nodes.at[id].label != label)) {
		__auto_type branch = key_table_add(&tree->branches, &added, { parent, label });

		id = branch->id = added ? tree->nodes.count : branch->id;
	}
	if (added)
		vector_push(&tree->nodes, { parent, label });
	return id;
}

/* The same, or NO_ID. */
static inline uint32_t prefix_tree_find(const struct prefix_tree *tree, uint32_t parent,
					uint32_t label)
{
	uint32_t id = parent + 1;

	if (id < tree->nodes.count && tree->nodes.at[id].parent == parent &&
	    tree->nodes.at[id].label == label)
		return id;
	__auto_type branch = key_table_find(&tree->branches, { parent, label });

	return branch ? branch->id : NO_ID;
}

static inline void prefix_tree_free(struct prefix_tree *tree)
{
	vector_free(&tree->nodes);
	key_table_free(&tree->branches);
}
