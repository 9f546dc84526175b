/* report: the loaded recordings, and all that the models of the views are built from. */
#pragma once

#include "report/cli/report_options.h"
#include "report/profile/load.h"
#include "report/workspace/paths.h"
#include "report/workspace/typing.h"

struct report {
	const struct report_options *options;
	struct profile profile;
	struct debuginfod *servers;
	struct code_index *code;
	struct typing *typing;
	unsigned details;		      /* enum detail: what its cells have */
	KEY_SET(struct code_frame) lines;     /* the ids of the sort key srcline */
	const struct assessment *assessment;  /* or NULL */
	struct filter typed_filter;	      /* the options', with what the binaries add to it */
	KEY_SET(const char *) placed_symbols; /* those of its symbols that got `symbol_places` */
	bool has_unknown_symbol;	      /* one that no binary has either */
	/* These begin as the options say. */
	const struct filter *filter;
	size_t sort_event;
	enum percent_type percent_type;
	bool show_samples;
};

/* `report` must be zeroed, and must not move afterwards. */
struct error *report_init(struct report *report, const struct report_options *options);
struct error *report_load(struct report *report, struct load_observer observer);
/* For feeding it in some other way. The request borrows from the options. */
struct tally_request report_tally_request(const struct report *report);
struct error *report_check_events(const struct report *report);
/* Fails if --vmlinux is none of the kernels that have samples. */
struct error *report_check_vmlinux(const struct report *report);
bool report_has_latencies(const struct report *report);
bool report_has_stacks(const struct report *report);
/* Empty; the caller frees it with paths_forget(). */
struct paths report_paths(struct report *report, bool with_lines);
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
/* Whether `costs` have samples, and reach that share of `wholes`, for any event. */
bool report_reaches(const struct report *report, const struct cost *costs,
		    const struct cost *wholes, double percent);

static inline bool report_reaches_limit(const struct report *report, const struct cost *costs,
					const struct cost *wholes)
{
	return report_reaches(report, costs, wholes, report->options->percent_limit);
}
