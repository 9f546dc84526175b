/* flame: the flame graph's frames, and the calls between functions, as far as the page has room. */
#pragma once

#include "report/output/series.h"
#include "report/views/flame/stack_tree.h"

/* Shares are whole numbers of these, so that their sums don't depend on the order of the cells. */
#define WEIGHT_OF_A_PERCENT 1e9

enum graph_kind {
	GRAPH_UPRIGHT,
	GRAPH_INVERTED, /* the sampled functions first, and the command last */
	GRAPH_KINDS,
};

/* The cost of a frame that is left out is its nearest kept parent's own. */
struct graph {
	struct prefix_tree frames; /* of the ids of names; level by level, and by name */
	struct series values; /* own metrics; node 0 is the root, then come the frames. The slice is
				 the side */
	double least;	      /* percent */
};

struct calls {
	/* With a `parent` of NO_ID, all stacks that have the function. */
	VECTOR(struct prefix_node) pairs;
	struct series values; /* the metrics of each pair, in slice 0 */
	double least;
};

struct flame {
	struct stack_tree tree;
	uint64_t totals[SIDES][MOST_METRICS]; /* by metric, whatever the filters hide */
	u64_vector weights; /* for each of the tree's costs, its greatest share in any metric */
	struct graph graphs[GRAPH_KINDS];
	struct calls calls;
};

/* These two need the tree's frames, and the weights. */
void flame_build_graphs(struct flame *flame);
void flame_find_calls(struct flame *flame);
/* The last kept frame of a stack, as from stack_tree_names(); or NO_ID. */
uint32_t graph_find_frame(const struct graph *graph, enum graph_kind kind, const u32_vector *names);
/* Fills `values` with the metrics of one of the tree's costs. */
void flame_values(const struct flame *flame, const struct own_cost *own, uint64_t *values);
