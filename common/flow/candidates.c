#include "common/flow/candidates.h"

enum {
	MOST_LISTED = 16,
	PROLOGUE_LENGTH = 4,
	STORE_QUEUE_REACH = 48, /* instructions */
	MOST_JUMPS_FOLLOWED = 4,
};

static bool has_frame_pointer(const struct flow_graph *graph)
{
	struct effects effects;

	for (size_t i = graph->entry;
	     i < MIN(graph->instructions.count, (size_t)graph->entry + PROLOGUE_LENGTH); i++) {
		struct instruction at = flow_graph_instruction(graph, i);

		arch_lift(graph->arch, &at, &effects);
		each_effect(effect, &effects)
			if (effect->kind == EFFECT_COPY &&
			    effect->to == graph->arch->frame_pointer &&
			    effect->a == graph->arch->stack_pointer)
				return true;
	}
	return false;
}

static bool stores_to_frame(const struct flow_graph *graph, const struct instruction *store)
{
	const struct memory_operand *to = &store->memory;

	return !is_register(to->index) &&
	       (to->base == graph->arch->stack_pointer ||
		(to->base == graph->arch->frame_pointer && has_frame_pointer(graph)));
}

/*
 * A store stalls when the queue is full of earlier ones. One to a small stack frame is always
 * cached, so if a store to elsewhere comes shortly before it, the wait is not its own.
 */
static bool waits_behind_other_stores(const struct flow_graph *graph, uint32_t index,
				      const struct instruction *store)
{
	uint32_t queue[STORE_QUEUE_REACH] = { index };
	size_t count = 1;

	if (!(store->access & ACCESS_STORE) ||
	    store->flags & (INSTRUCTION_STACK_ACCESS | INSTRUCTION_LOCKED) ||
	    !stores_to_frame(graph, store))
		return false;
	for (size_t done = 0; done < count; done++) {
		uint32_t at = queue[done];
		struct instruction earlier = flow_graph_instruction(graph, at);

		if (earlier.access & ACCESS_STORE && !stores_to_frame(graph, &earlier))
			return true;
		if (graph->entries[at] & ENTERED_FROM_ABOVE && count < STORE_QUEUE_REACH)
			queue[count++] = at - 1;
		for (size_t i = flow_graph_first_edge(graph, at);
		     i < graph->edges.count && graph->edges.at[i].to == at &&
		     count < STORE_QUEUE_REACH;
		     i++)
			queue[count++] = graph->edges.at[i].from;
	}
	return false;
}

static bool ends_masking(const struct flow_graph *graph, uint32_t index,
			 const struct instruction *at)
{
	return at->flags & INSTRUCTION_UNMASKS ||
	       (is_kernel_address(at->address) && graph->entries[index] & ENTERED_FROM_ABOVE &&
		flow_graph_instruction(graph, index - 1).flags & INSTRUCTION_UNMASKS_LATE);
}

unsigned candidate_access(const struct flow_graph *graph, uint32_t index)
{
	struct instruction at = flow_graph_instruction(graph, index);

	return at.access & ~(waits_behind_other_stores(graph, index, &at) ? ACCESS_STORE : 0);
}

/* What must have run before the jumps and no-ops that end with `index`, if that is known. */
static uint32_t before_jumps(const struct flow_graph *graph, uint32_t index)
{
	for (int i = 0; i < MOST_JUMPS_FOLLOWED && index != NO_ID; i++) {
		struct instruction at = flow_graph_instruction(graph, index);

		if (!instruction_only_passes_on(&at))
			return at.flow == FLOW_NEXT ? index : NO_ID;
		index = flow_graph_only_way_in(graph, index);
	}
	return NO_ID;
}

static bool is_fused(const struct flow_graph *graph, uint32_t index, const struct instruction *at)
{
	if (at->flow != FLOW_BRANCH || !(graph->entries[index] & ENTERED_FROM_ABOVE))
		return false;
	struct instruction before = flow_graph_instruction(graph, index - 1);

	return before.access && before.flags & at->flags & INSTRUCTION_FUSES;
}

static struct candidate candidate_for(const struct flow_graph *graph, struct way way)
{
	struct instruction last = flow_graph_instruction(graph, way.from);
	struct candidate c = { way, way.from, way.from, BLAME_PREVIOUS,
			       .ends_masking = ends_masking(graph, way.from, &last) };

	if (last.flags & INSTRUCTION_PATCHED || instruction_may_hide_access(&last)) {
		c.blame = last.flags & INSTRUCTION_PATCHED ? BLAME_AMBIGUOUS : BLAME_NO_CODE;
		return c;
	}
	if (last.flow == FLOW_CALL) {
		c.blame = BLAME_RETURN;
		c.access = graph->arch->pushed_by_call ? ACCESS_LOAD : 0;
		return c;
	}
	if (is_fused(graph, way.from, &last)) {
		c.accessor = c.blamed = way.from - 1;
		struct instruction compare = flow_graph_instruction(graph, c.blamed);

		c.ends_masking |= ends_masking(graph, c.blamed, &compare);
		c.blame = graph->entries[way.from] == ENTERED_FROM_ABOVE ? BLAME_FUSED
									 : BLAME_AMBIGUOUS;
	} else if (instruction_only_passes_on(&last)) {
		c.accessor = before_jumps(graph, way.from);
	}
	c.access = c.accessor == NO_ID ? 0 : candidate_access(graph, c.accessor);
	c.accessor = c.access ? c.accessor : NO_ID;
	return c;
}

void candidates_find(const struct flow_graph *graph, uint32_t index, candidate_vector *found)
{
	AUTO_VECTOR way_vector ways = { 0 };
	/* Padding has no way in, so if it ran then one is missing. */
	bool has_others = graph->entries[index] & ENTERED_FROM_OUTSIDE || !graph->entries[index];
	bool others_may_wait = graph->entries[index] & ENTERED_AFTER_LOAD;

	flow_graph_ways_in(graph, index, &ways);
	vector_each(way, &ways) {
		struct candidate candidate = candidate_for(graph, *way);

		if (ways.count <= MOST_LISTED ||
		    (candidate_may_wait(&candidate) && found->count < MOST_LISTED)) {
			vector_push(found, candidate);
		} else {
			has_others = true;
			others_may_wait |= candidate_may_wait(&candidate);
		}
	}
	if (has_others)
		vector_push(found,
			    { { NO_ID, true },
			      NO_ID,
			      NO_ID,
			      .blame = others_may_wait ? BLAME_AMBIGUOUS : BLAME_NOT_MEMORY });
}
