/* report: the loaded recordings, and all that the models of the views are built from. */
#pragma once

#include "report/options.h"
#include "report/stacks/paths.h"
#include "report/types/typing.h"

struct report {
	const struct report_options *options;
	struct profile profile;
	struct debuginfod *servers;
	struct code_index *code;
	struct typing *typing;
	struct paths paths;
	KEY_SET(struct code_frame) lines; /* the ids of the sort key srcline */
	/* These begin as the options say. */
	const struct filter *filter;
	size_t sort_event;
};

/* `report` must be zeroed, and must not move afterwards. */
struct error *report_init(struct report *report, const struct report_options *options);
/* Initialises it too. */
struct error *report_load(struct report *report, const struct report_options *options);
void report_free(struct report *report);

static inline size_t report_event_count(const struct report *report)
{
	return report->profile.catalog.events.count;
}

static inline bool report_shows(struct report *report, const struct cell *cell)
{
	return filter_keeps(report->filter, &report->profile.catalog, &cell->key,
			    cell->key.function);
}

/* Orders two arrays of costs, the greater first: by the sort event, and then by the others. */
int report_compare_costs(const struct report *report, const struct cost *a, const struct cost *b);
/* Whether `costs` have samples, and reach --percent-limit as a share of `wholes`, for any event. */
bool report_reaches_limit(const struct report *report, const struct cost *costs,
			  const struct cost *wholes);
