/*
 * stack_tree: call stacks merged by name, as a flame graph shows them: a root for each command, and
 * below it a frame for each function. A frame comes after its parent.
 */
#pragma once

#include "report/workspace/workspace.h"

/* As enum detail. */
#define STACK_TREE_DETAILS (DETAIL_COMM | DETAIL_STACK | DETAIL_INSTRUCTION)

/* What was sampled in a frame itself. */
struct own_cost {
	struct {
		uint32_t frame;
		uint32_t event;
	} key;
	struct cost cost;
};

struct stack_tree {
	struct workspace *workspace;
	struct paths paths;
	KEY_SET(const char *) names;
	u32_vector name_ids;	   /* by the id that `paths` has for a frame, or NO_ID */
	struct prefix_tree frames; /* of the ids of names */
	KEY_TABLE(struct own_cost) costs;
};

void stack_tree_init(struct stack_tree *tree, struct workspace *workspace);
/* Does nothing if the filters hide the cell. */
void stack_tree_add(struct stack_tree *tree, const struct cell *cell);
void stack_tree_free(struct stack_tree *tree);

/* What it adds to a metric. */
uint64_t own_cost_value(const struct stack_tree *tree, const struct own_cost *own, size_t metric);
