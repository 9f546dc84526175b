/*
 * measures: what the gates watch. A measure is one event, or several whose periods add up to a
 * whole, as the timer's mem-loads, mem-stores and other add up to the busy time.
 */
#pragma once

#include "report/workspace/workspace.h"

enum {
	/* With fewer, as from a benchmark that quit at once, shares mean nothing. */
	FEWEST_SAMPLES_TO_JUDGE = 50
};

struct measure {
	u32_vector events;
	char *name;
	/* Too few samples then mean that the event is rare, and not that the run was too short. */
	bool may_be_rare;
	bool is_exact; /* it has only waits, which are timed and not sampled */
};

typedef VECTOR(struct measure) measure_vector;

/*
 * The event that --group-sort-idx picks; or else the whole run, beginning with its first event.
 * `by_column` adds the timer's loads and its stores, which are what a type has a share of.
 */
measure_vector measures_list(const struct workspace *workspace, bool by_column);
void measures_free(measure_vector *measures);
/* `costs` has one for each event. Waits count towards the period, but not as samples. */
struct cost measure_sum(const struct measure *measure, const struct workspace *workspace,
			const struct cost *costs);
