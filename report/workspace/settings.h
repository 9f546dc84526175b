/* settings: what a workspace loads, and how every view of it is displayed. */
#pragma once

#include "report/binaries/source_paths.h"
#include "report/profile/filter.h"
#include "report/profile/tally.h"

typedef VECTOR(const char *) path_vector;

struct load_settings {
	path_vector inputs;
	struct tally_request tally;
	struct source_paths sources;
	bool debuginfod;
	bool reads_again; /* so what comes through a pipe is kept */
	bool needs_lines;
	bool needs_all_types;	   /* and not only those of the sampled instructions */
	struct code_index *lender; /* the other side's, if it is loaded already */
	bool may_need_types;	   /* but no view shows them, so nothing is worked out ahead */
	bool is_compared;	   /* so the vmlinux may be the other side's */
};

enum output_format {
	FORMAT_TEXT, /* the browser's too */
	FORMAT_JSON,
	FORMAT_FOLDED,
	FORMAT_CSV,
	FORMAT_MARKDOWN,
	FORMAT_SCRIPT,
	FORMAT_PPROF,
	FORMAT_HTML,
	FORMAT_COUNT,
};

/* In the order of percent_type_names. */
enum percent_type {
	PERCENT_IS_GLOBAL = 1,
	PERCENT_IS_BY_HITS = 2,
	PERCENT_LOCAL_PERIOD = 0,
	PERCENT_GLOBAL_PERIOD = PERCENT_IS_GLOBAL,
	PERCENT_LOCAL_HITS = PERCENT_IS_BY_HITS,
	PERCENT_GLOBAL_HITS = PERCENT_IS_GLOBAL | PERCENT_IS_BY_HITS,
};

enum row_order {
	ORDER_BY_DEFAULT, /* see metric_for_order() */
	ORDER_BY_TIME,
	ORDER_BY_MISS,
};

/* The browser changes some of these. */
struct display_settings {
	enum output_format format;
	struct filter filter;
	bool counts_callers; /* --children: a row, a filter or a gate takes in whole stacks */
	enum row_order order;
	size_t sort_event;
	bool picks_event; /* the user chose the sort event, so gates watch that one alone */
	double percent_limit;
	enum percent_type percent_type;
	bool totals_are_filtered; /* what the filter hides is dropped once it is loaded */
	bool show_samples;
	bool show_periods;
	bool show_addresses; /* of each sample's data, in a script */
	bool intel_syntax;
	bool no_inline;
	bool header;
};
