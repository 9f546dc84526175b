/* options: prep's command line. Nothing outside this folder sees it: each part gets its own
 * request. */
#pragma once

#include "report/cli/formats.h"
#include "report/export/pack.h"
#include "report/workspace/live/live.h"

enum {
	MOST_VIEWS = 32
};

/* Stays in place once it is parsed. */
struct report_options {
	struct load_settings load;
	struct display_settings display;
	struct view_request request;
	struct live_request live;
	struct pack_request copy; /* its path is NULL for a report */
	const char *output;	  /* or NULL */

	/* As typed. */
	const char *
		view_subjects[MOST_VIEWS]; /* by place in all_views; "" for an option without one */
	sort_key_vector keys;
	sort_key_vector field_keys;
	string_vector recorder_words; /* for the prec that --top starts */
	bool extends_default_keys;
	bool has_fields;
	bool header_only;
	bool flat;
	bool hierarchy;
	bool top;
	bool took_d_for_delay;
	bool tui;
	bool stdio;
	bool help;
	bool version;

	/* These follow from all the rest. */
	const struct view *view;
	string_vector found_paths; /* in folders */
	bool has_default_input;
	bool browses;
	bool shows_addresses;
};

struct error *report_options_parse(int argc, char **argv, struct report_options *options);
void report_options_free(struct report_options *options);
void report_options_print_help(FILE *out);

/* option_checks.c */
/* Fails if `word`, which may be NULL, is one of perf's commands and no file. */
struct error *report_options_check_command(const char *word);
struct error *report_options_check_operands(const struct report_options *options, char **operands);
struct error *report_options_check(const struct report_options *options);

/* option_needs.c */
void report_options_derive_needs(struct report_options *options);

/* Whether they ask for something that the live view doesn't have, and is text by default. */
static inline bool report_options_need_whole_run(const struct report_options *options)
{
	return !(options->view->traits & VIEW_RUNS_LIVE) ||
	       options->request.comparison.bases.count || options->request.comparison.gates.count;
}
