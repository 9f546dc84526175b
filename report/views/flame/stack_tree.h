/*
 * stack_tree: call stacks merged by name, as a flame graph shows them: a root for each command, and
 * below it a frame for each function. A frame comes after its parent.
 */
#pragma once

#include "report/views/comparison/pairing.h"
#include "report/views/comparison/statistics.h"

/* As enum detail. */
#define STACK_TREE_DETAILS (DETAIL_COMM | DETAIL_STACK | DETAIL_INSTRUCTION)

/* What was sampled in a frame itself. */
struct own_cost {
	struct {
		uint32_t frame;
		uint16_t event; /* as the new side numbers it */
		uint16_t side;
	} key;
	struct cost cost;
};

struct stack_source {
	struct workspace *workspace;
	struct pairing *pairing; /* gives the names, in a comparison */
	struct paths paths;
	u32_vector name_ids; /* by the id that `paths` has for a frame, or NO_ID */
	u32_vector comm_ids; /* the same by task */
};

struct stack_tree {
	struct workspace *workspace;
	struct stack_source sources[SIDES];
	KEY_SET(const char *) names;
	u32_vector stack;
	struct prefix_tree frames; /* of the ids of names */
	KEY_TABLE(struct own_cost) costs;
};

void stack_tree_init(struct stack_tree *tree, struct workspace *workspace);
/* Makes it a tree of both sides of a comparison. Call it before adding to it. */
void stack_tree_pair(struct stack_tree *tree, struct pairing pairings[SIDES]);
/* The ids of a cell's names, from the command on; none if the filters hide it. Lasts until the next
 * call. */
const u32_vector *stack_tree_names(struct stack_tree *tree, enum side side,
				   const struct cell *cell);
void stack_tree_add(struct stack_tree *tree, enum side side, const struct cell *cell,
		    uint32_t event);
/* Keeps only what stack_tree_names() needs. */
void stack_tree_drop_frames(struct stack_tree *tree);
void stack_tree_free(struct stack_tree *tree);

/* What it adds to a metric. */
uint64_t own_cost_value(const struct stack_tree *tree, const struct own_cost *own, size_t metric);
