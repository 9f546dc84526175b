#include "common/flow/penalty.h"

enum {
	NEAR = 6,	  /* instructions */
	MOST_VISITS = 32, /* on all paths together */
};

/* The fewest instructions between a branch and `to` on a path with no load, or NEAR. */
static size_t distance_from_branch(const struct flow_graph *graph, uint32_t to, size_t distance,
				   size_t *visits)
{
	AUTO_VECTOR way_vector ways = { 0 };
	size_t least = NEAR;

	if (distance == NEAR || ++*visits > MOST_VISITS)
		return NEAR;
	if (graph->entries[to] & (ENTERED_FROM_OUTSIDE | ENTERED_BY_TABLE))
		return distance;
	flow_graph_ways_in(graph, to, &ways);
	vector_each(way, &ways) {
		struct instruction at = flow_graph_instruction(graph, way->from);
		bool does_work = !instruction_only_passes_on(&at);

		if (at.flow == FLOW_BRANCH)
			return distance;
		if (at.flow == FLOW_CALL || (at.access & ACCESS_LOAD))
			continue;
		size_t found = distance_from_branch(graph, way->from, distance + does_work, visits);

		least = MIN(least, found);
	}
	return least;
}

/* A loop's own branch is mostly mispredicted on the way out, and not on the way back. */
static bool heads_loop(const struct flow_graph *graph, uint32_t index)
{
	AUTO_VECTOR way_vector ways = { 0 };

	flow_graph_ways_in(graph, index, &ways);
	vector_each(way, &ways)
		if (way->from >= index &&
		    flow_graph_instruction(graph, way->from).flow == FLOW_BRANCH)
			return true;
	return false;
}

uint8_t penalty_site_flags(const struct flow_graph *graph, uint32_t index)
{
	size_t visits = 0, distance = distance_from_branch(graph, index, 0, &visits);

	if (distance == NEAR)
		return 0;
	return distance || heads_loop(graph, index) ? SITE_NEAR_BRANCH : SITE_AFTER_BRANCH;
}
