/*
 * metrics: the sums by which rows can be ordered and stacks weighed. They are numbered: first each
 * event's period, and then, if there are memory events, the time and the miss time. callgrind's
 * counts have no time, and their deepest misses stand for the miss time. All `costs` have an item
 * for each event.
 */
#pragma once

#include "report/workspace/workspace.h"

enum {
	MOST_METRICS = MAX_EVENTS + 2
};

/* Percentages of the run. */
#define NEXT_TO_NO_MISSES 2.0
#define MUCH_UNKNOWN 10.0

/* Whether there are those two. */
bool metrics_have_time(const struct workspace *workspace);
size_t metric_count(const struct workspace *workspace);
const char *metric_name(const struct workspace *workspace, size_t metric);
uint64_t metric_value(const struct workspace *workspace, size_t metric, const struct cost *costs);
/* The same for one cell. */
uint64_t metric_of_cell(const struct workspace *workspace, size_t metric, const struct cell *cell);
/* What a metric is a share of, in `totals`: the event's period, or else the time. */
uint64_t metric_whole(const struct workspace *workspace, size_t metric, const struct cost *totals);
/* What the time is all of: "the run", unless the settings or the inputs make it less. */
const char *metric_run_name(const struct workspace *workspace);
/* Whether it is in nanoseconds. */
bool metric_is_duration(const struct workspace *workspace, size_t metric);
/* In any metric. */
double metric_greatest_percent(const struct workspace *workspace, const struct cost *costs);
double metric_percent(const struct workspace *workspace, size_t metric, const struct cost *costs);
double metric_time_percent(const struct workspace *workspace, const struct cost *costs);
double metric_miss_percent(const struct workspace *workspace, const struct cost *costs);
double metric_unknown_percent(const struct workspace *workspace, const struct cost *costs);
/* The same as the value, but that much unknown time counts as missing, so as not to be overlooked.
 */
uint64_t metric_rank(const struct workspace *workspace, size_t metric, const struct cost *costs);

/* What stands for the whole run: the time, if there is one, and else the sort event. */
size_t metric_of_run(const struct workspace *workspace);
/* The one that the user chose; or else the miss time for types, if there is any to speak of, and
 * the sort event for the rest. */
size_t metric_for_order(const struct workspace *workspace, bool of_types);
/* Orders two lines, the greater first. Misses are tied by the time, and that by the events. */
int metric_compare(const struct workspace *workspace, size_t metric, const struct cost *a,
		   const struct cost *b);

static inline size_t metric_time(const struct workspace *workspace)
{
	return workspace_event_count(workspace);
}

static inline size_t metric_miss(const struct workspace *workspace)
{
	return workspace_event_count(workspace) + !workspace->deepest_name;
}
