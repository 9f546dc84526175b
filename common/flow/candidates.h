/* candidates: the instructions that may have run last when a thread stops at some address. */
#pragma once

#include "common/flow/flow_graph.h"

struct candidate {
	/* The way in. Its `from` is NO_ID for all those that aren't known, or are too many to list.
	 */
	struct way way;
	uint32_t blamed; /* an index: `way.from`, or the compare that is fused with it; or NO_ID */
	uint32_t accessor; /* the same, or what a jump or a no-op comes after; NO_ID if no access */
	uint8_t blame;	   /* enum blame, if control came this way */
	uint8_t access;	   /* enum access: what `accessor` may wait for */
	bool ends_masking; /* a tick that comes after it may have been due long before */
};

typedef VECTOR(struct candidate) candidate_vector;

/* Appends those of instruction `index`. */
void candidates_find(const struct flow_graph *graph, uint32_t index, candidate_vector *found);

/* enum access: what instruction `index` may itself wait for. */
unsigned candidate_access(const struct flow_graph *graph, uint32_t index);

/* The access is not its own: it is a jump or a no-op, and only follows one. */
static inline bool candidate_only_follows(const struct candidate *candidate)
{
	return candidate->accessor != NO_ID && candidate->accessor != candidate->blamed;
}

/* A miss holds up the jump that follows it, so the tick lands on that jump, and not after it. */
static inline bool candidate_is_unlikely(const struct candidate *candidate)
{
	return candidate_only_follows(candidate) && candidate->access & ACCESS_LOAD;
}

static inline bool candidate_may_wait(const struct candidate *candidate)
{
	return candidate->blame == BLAME_AMBIGUOUS || candidate->blame == BLAME_NO_CODE ||
	       candidate->ends_masking || (candidate->access && !candidate_only_follows(candidate));
}
