/*
 * stack_tree: call stacks merged by name, as a flame graph shows them: a root for each command, and
 * below it a frame for each function. A frame comes after its parent.
 */
#pragma once

#include "report/workspace/workspace.h"

/* As enum detail. */
#define STACK_TREE_DETAILS (DETAIL_COMM | DETAIL_STACK | DETAIL_INSTRUCTION)

struct stack_tree {
	struct workspace *workspace;
	struct paths paths;
	KEY_SET(const char *) names;
	KEY_SET(struct {
		uint32_t parent; /* or NO_ID */
		uint32_t name;
	}) frames;
	VECTOR(struct cost) costs; /* each frame's own, for each event */
	KEY_TABLE(struct {
		struct {
			uint32_t command; /* a frame */
			uint32_t path;
		} key;
		uint32_t frame;
	}) of_path;
};

void stack_tree_init(struct stack_tree *tree, struct workspace *workspace);
/* Does nothing if the filters hide the cell. */
void stack_tree_add(struct stack_tree *tree, const struct cell *cell);
void stack_tree_free(struct stack_tree *tree);

static inline struct cost *stack_tree_costs(const struct stack_tree *tree, uint32_t frame)
{
	return tree->costs.at + frame * workspace_event_count(tree->workspace);
}
