#include "report/views/annotation/cold_stretches.h"

enum {
	CONTEXT = 4,	   /* instructions on each side of a warm one */
	SHORTEST_FOLD = 6, /* fewer take hardly more room than the line that stands for them */
	WARM_PART_OF_FUNCTION = 200,
	WARM_PART_OF_HOTTEST = 10,
	TELLING_SAMPLES = 3,
};

/* An ambiguous sample warms each instruction that it may belong to. */
static struct cost possible_cost(const struct annotated_instruction *at, size_t event)
{
	struct cost cost = at->costs[event];

	if (at->candidate_for)
		cost_add(&cost, at->candidate_for[event]);
	return cost;
}

/* Where the cost is spread thinly, no instruction may reach a fixed share of the function. */
static uint64_t least_warm_period(const struct annotation *annotation, size_t event)
{
	uint64_t hottest = 0;

	vector_each(at, &annotation->instructions)
		hottest = MAX(hottest, possible_cost(at, event).period);
	uint64_t least = MIN(annotation->costs[event].period / WARM_PART_OF_FUNCTION,
			     hottest / WARM_PART_OF_HOTTEST);

	return MAX(least, 1);
}

static void set_cold(struct annotation *annotation, size_t first, size_t end, bool is_cold)
{
	for (size_t i = first; i < MIN(end, annotation->instructions.count); i++)
		annotation->instructions.at[i].is_cold = is_cold;
}

static void keep_around(struct annotation *annotation, size_t index)
{
	set_cold(annotation, index - MIN(index, CONTEXT), index + CONTEXT + 1, false);
}

static void keep_warm_instructions(struct annotation *annotation, size_t event,
				   uint64_t least_samples)
{
	uint64_t least = least_warm_period(annotation, event);

	for (size_t i = 0; i < annotation->instructions.count; i++) {
		struct cost cost = possible_cost(&annotation->instructions.at[i], event);

		if (cost.period >= least && cost.samples >= least_samples)
			keep_around(annotation, i);
	}
}

size_t cold_stretches_end(const struct annotation *annotation, size_t index)
{
	while (index < annotation->instructions.count && annotation->instructions.at[index].is_cold)
		index++;
	return index;
}

void cold_stretches_unfold(struct annotation *annotation, size_t index)
{
	const struct annotated_instruction *all = annotation->instructions.at;

	while (index && all[index].is_cold && all[index - 1].is_cold)
		index--;
	set_cold(annotation, index, cold_stretches_end(annotation, index), false);
}

void cold_stretches_unfold_all(struct annotation *annotation)
{
	set_cold(annotation, 0, annotation->instructions.count, false);
}

static void keep_short_stretches(struct annotation *annotation)
{
	size_t count = annotation->instructions.count;

	for (size_t first = 0, end; first < count; first = end + 1) {
		end = cold_stretches_end(annotation, first);
		if (end - first < SHORTEST_FOLD || end - first == count)
			set_cold(annotation, first, end, false);
	}
}

void cold_stretches_mark(struct annotation *annotation, const struct workspace *workspace)
{
	/* In a busy function, one stray sample may be a large share of a rare event. */
	uint64_t least_samples =
		MIN(TELLING_SAMPLES, profile_samples(&workspace->profile, annotation->costs) /
					     WARM_PART_OF_FUNCTION);

	set_cold(annotation, 0, annotation->instructions.count, true);
	if (annotation->by_heat.count)
		keep_around(annotation, annotation->by_heat.at[0]);
	for (size_t event = 0; event < workspace_event_count(workspace); event++)
		keep_warm_instructions(annotation, event, least_samples);
	keep_short_stretches(annotation);
}
