/* call_tree: who called a row's samples, or what they went on to call. */
#pragma once

#include "report/workspace/workspace.h"

/* Where in one cell's stack the tree begins. */
struct occurrence {
	const uint32_t *chain; /* as from paths_chain() */
	uint32_t length;
	int32_t next; /* the place in the chain of the first frame to show */
	uint32_t event;
	struct cost cost;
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
	int step; /* 1 for callees, -1 for callers */
	const struct cost *wholes;
	double least_percent; /* of those, in some event; smaller branches are left out */
	struct arena *arena;
};

/* The root has no function or costs of its own. */
struct call_node call_tree_build(const struct tree_request *request,
				 const struct occurrence *occurrences, size_t count);
