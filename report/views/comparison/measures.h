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
	bool is_exact;
	bool is_counted;
};

/* Waits are timed, and callgrind counts everything, so neither has sampling error. */
static inline bool event_is_exact(const struct event *event)
{
	return event->flags & EVENT_IS_WAITING || event_is_counted(event);
}

typedef VECTOR(struct measure) measure_vector;

/*
 * The event that --group-sort-idx picks; or else the whole run, beginning with its first event.
 * `by_column` adds the timer's loads and its stores, which are what a type has a share of.
 */
measure_vector measures_list(const struct workspace *workspace, bool about_types, bool by_column);
/* What orders the rows of a comparison. The workspace must have an event. */
struct measure measure_of_order(const struct workspace *workspace, bool about_types);
void measure_free(struct measure *measure);
void measures_free(measure_vector *measures);
/* `costs` has one for each event. Waits count towards the period, but not as samples. */
struct cost measure_sum(const struct measure *measure, const struct workspace *workspace,
			const struct cost *costs);
