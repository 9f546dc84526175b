/* report_options: what the user asked prep for. */
#pragma once

#include "report/profile/filter.h"
#include "report/profile/tally.h"

enum view {
	VIEW_TABLE,
	VIEW_DATA_TYPES,
	VIEW_ANNOTATION,
	VIEW_CONTENTION,
	VIEW_ADVICE,
};

enum output_format {
	FORMAT_TEXT,
	FORMAT_JSON,
	FORMAT_FOLDED,
	FORMAT_CSV,
	FORMAT_MARKDOWN,
	FORMAT_SCRIPT,
	FORMAT_PPROF,
	FORMAT_HTML,
};

enum percent_type {
	PERCENT_LOCAL_PERIOD,
	PERCENT_GLOBAL_PERIOD,
	PERCENT_LOCAL_HITS,
	PERCENT_GLOBAL_HITS,
};

extern const char *const percent_type_names[];

struct share_gate;

typedef VECTOR(const struct sort_key *) sort_key_vector;

struct report_options {
	VECTOR(const char *) inputs;
	bool has_default_input;
	const char *output; /* or NULL */
	const char *copy;   /* the recording to write instead of a report, or NULL */
	bool packs;	    /* with what the views need of its binaries */
	const char *symfs;
	const char *vmlinux;
	bool debuginfod;
	enum view view;
	const char *subject; /* the type or symbol that the view is about, or NULL for all */
	enum output_format format;

	sort_key_vector keys;
	bool flat;
	bool flat_as_typed;
	bool hierarchy;
	bool inclusive;
	unsigned trees; /* the BIT() of each enum tree_kind to show */
	double tree_limit;
	bool no_inline;
	bool percent_of_total;
	bool show_samples;
	double percent_limit;
	enum percent_type percent_type;
	uint64_t sort_event;
	bool picks_event; /* so gates watch that one alone */

	struct filter filter;
	struct tally_request tally; /* but for its details */

	const char *base; /* to compare with, or NULL */
	bool limits_growth;
	double growth_limit;
	VECTOR(struct share_gate) gates;

	bool top;
	bool zeroing;
	uint64_t delay; /* in nanoseconds */
	char **recorder_options;

	bool browses; /* the outcome of the next two, and of where the output goes */
	bool tui;
	bool stdio;
	bool header;
	bool help;
	bool version;

	/* These follow from all the rest. */
	unsigned details; /* enum detail */
	bool needs_lines;
	bool shows_addresses;
};

static inline bool report_options_have_findings(const struct report_options *options)
{
	return options->view >= VIEW_CONTENTION || options->base || options->gates.count;
}
