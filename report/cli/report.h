/* report: loads the recordings, and prints the view that the options ask for. */
#pragma once

#include "report/cli/options.h"

enum report_status {
	STATUS_FINE,
	STATUS_GATE_TRIPPED,
	STATUS_FAILED,
	STATUS_INCOMPLETE,
};

struct report_result {
	enum report_status status;
	bool shows_kernel_addresses; /* which undo KASLR for whoever reads them */
};

/* `workspace` must be initialised. Its notes are left for the caller to tell. */
struct error *report_print(struct workspace *workspace, const struct report_options *options,
			   FILE *out, struct report_result *result);
/* For a workspace that is fed some other way, as the live view's is. */
struct error *report_print_so_far(struct workspace *workspace, const struct report_options *options,
				  FILE *out);
/* The one that was chosen, or the comparison that stands for it. */
const struct view *shown_view(const struct report_options *options);
/* Whether the format has told of lost samples by itself. */
bool report_has_totals(const struct report_options *options);
