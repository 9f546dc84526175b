/* call_tree: who called a row's samples, or what they went on to call. */
#pragma once

#include "report/workspace/workspace.h"

/* Cells with the same path, which count for the same rows. */
struct traced_stack {
	struct {
		uint32_t leaf;	  /* a node of `calls` */
		uint32_t context; /* stands for all else that the rows depend on */
		struct code_frame own;
	} key;
	const uint32_t *chain; /* its nodes, outermost first */
	uint32_t length;
	uint32_t event;
	struct cost cost;
};

struct traced_stacks {
	struct prefix_tree calls; /* of the ids of `paths` */
	KEY_TABLE(struct traced_stack) all;
	struct arena chains;
};

/* Where in one stack a tree begins. */
struct occurrence {
	uint32_t stack;
	int32_t next; /* the place in the chain of the first frame to show */
};

struct call_node {
	uint32_t function;
	struct cost *costs;	    /* one for each event */
	struct call_node *children; /* hottest first */
	size_t child_count;
};

struct tree_request {
	struct workspace *workspace;
	const struct paths *paths;
	const struct traced_stacks *stacks;
	int step; /* 1 for callees, -1 for callers */
	const struct cost *wholes;
	double least_percent; /* of those, in some event; smaller branches are left out */
	struct arena *arena;
};

/* The root has no function or costs of its own. */
struct call_node call_tree_build(const struct tree_request *request,
				 const struct occurrence *occurrences, size_t count);
