/* formats: the values of --format: what each needs of a view and of the cells, and how it prints.
 */
#pragma once

#include "report/views/view.h"

struct format {
	const char *name;
	/* NULL if it goes with any view. */
	bool (*can_show)(const struct view *view);
	struct error *(*print)(struct view_set *set, const struct view *view, FILE *out);
	unsigned details; /* enum detail */
	bool is_export;	  /* of the samples, and not of a view's model */
	bool reads_as_it_prints;
	bool has_stacks; /* with inlined functions, whatever the view */
	bool has_trees;
	bool has_times;
	bool has_addresses;
	bool has_totals; /* it tells of lost samples, whatever the view */
	bool runs_live;
};

/* By enum output_format. */
extern const struct format formats[FORMAT_COUNT];

void format_print_header(const struct workspace *workspace, FILE *out);
