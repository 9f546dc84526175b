#include "report/views/annotation/cold_stretches.h"

enum {
	CONTEXT = 4,	   /* instructions on each side of a warm one */
	SHORTEST_FOLD = 6, /* fewer take hardly more room than the line that stands for them */
	WARM_PART_OF_FUNCTION = 200,
	WARM_PART_OF_HOTTEST = 10,
};

/* An ambiguous sample warms each instruction that it may belong to. */
static uint64_t possible_period(const struct annotated_instruction *at, size_t event)
{
	return at->costs[event].period + (at->candidate_for ? at->candidate_for[event].period : 0);
}

/* Where the cost is spread thinly, no instruction may reach a fixed share of the function. */
static uint64_t least_warm_period(const struct annotation *annotation, size_t event)
{
	uint64_t hottest = 0;

	vector_each(at, &annotation->instructions)
		hottest = MAX(hottest, possible_period(at, event));
	uint64_t least = MIN(annotation->costs[event].period / WARM_PART_OF_FUNCTION,
			     hottest / WARM_PART_OF_HOTTEST);

	return MAX(least, 1);
}

static void set_cold(struct annotation *annotation, size_t first, size_t end, bool is_cold)
{
	for (size_t i = first; i < MIN(end, annotation->instructions.count); i++)
		annotation->instructions.at[i].is_cold = is_cold;
}

static void keep_warm_instructions(struct annotation *annotation, size_t event)
{
	uint64_t least = least_warm_period(annotation, event);

	for (size_t i = 0; i < annotation->instructions.count; i++)
		if (possible_period(&annotation->instructions.at[i], event) >= least)
			set_cold(annotation, i - MIN(i, CONTEXT), i + CONTEXT + 1, false);
}

static void keep_short_stretches(struct annotation *annotation)
{
	size_t count = annotation->instructions.count;

	for (size_t first = 0, end; first < count; first = end + 1) {
		for (end = first; end < count && annotation->instructions.at[end].is_cold;)
			end++;
		if (end - first < SHORTEST_FOLD || end - first == count)
			set_cold(annotation, first, end, false);
	}
}

void cold_stretches_mark(struct annotation *annotation, const struct workspace *workspace)
{
	set_cold(annotation, 0, annotation->instructions.count, true);
	for (size_t event = 0; event < workspace_event_count(workspace); event++)
		keep_warm_instructions(annotation, event);
	keep_short_stretches(annotation);
}
