#include "report/cli/report.h"

#include "common/arch/instruction.h"
#include "report/views/comparison/assessment.h"
#include "report/workspace/filter_terms.h"
#include "report/workspace/shortfalls.h"

static bool has_kernel_samples(const struct profile *profile)
{
	vector_each(binary, &profile->catalog.binaries)
		if (binary_is_kernel(binary->kind))
			return true;
	vector_each(cell, &profile->cells)
		if (cell->key.mode == MODE_KERNEL ||
		    is_kernel_address(cell_data_address(&cell->key)))
			return true;
	return false;
}

const struct view *shown_view(const struct report_options *options)
{
	bool compares = options->request.comparison.bases.count;

	return compares && !(options->view->traits & VIEW_TAKES_IN_BASE) ? &comparison_view
									 : options->view;
}

bool report_has_totals(const struct report_options *options)
{
	if (options->display.format == FORMAT_TEXT)
		return shown_view(options)->traits & VIEW_HAS_TOTALS;
	return formats[options->display.format].has_totals;
}

static struct error *print_view(struct view_set *set, const struct report_options *options,
				FILE *out)
{
	const struct format *format = &formats[options->display.format];

	if (options->header_only) {
		format_print_header(set->workspace, out);
		return NULL;
	}
	/* The page has a place for each view's notes. */
	if (!format->is_export && options->display.format != FORMAT_HTML)
		view_add_notes(set, shown_view(options));
	TRY(TAKE(set->error));
	TRY(format->print(set, shown_view(options), out));
	return TAKE(set->error);
}

struct error *report_print(struct workspace *workspace, const struct report_options *options,
			   FILE *out, struct report_result *result)
{
	AUTO(view_set_free) struct view_set set = { workspace, .request = &options->request };
	bool loads_first = !formats[options->display.format].reads_as_it_prints;

	TRY(loads_first ? workspace_load(workspace, (struct load_observer){ 0 })
			: print_view(&set, options, out));
	const struct assessment *assessment = view_model(&set, &gates_view);

	TRY(TAKE(set.error));
	filter_terms_explain(workspace, assessment->base);
	shortfalls_note_damage(workspace, &workspace->profile);
	TRY(loads_first ? print_view(&set, options, out) : NULL);
	/* After the report, since JSON and the page have a better place for these. */
	assessment_note_gates(assessment, workspace);
	result->shows_kernel_addresses =
		options->shows_addresses &&
		(workspace->shows_kernel_data || has_kernel_samples(&workspace->profile) ||
		 (assessment->base && has_kernel_samples(&assessment->base->profile)));
	if (assessment->is_in_doubt ||
	    (assessment->base && !profile_is_complete(&assessment->base->profile)))
		result->status = STATUS_INCOMPLETE;
	else if (assessment->has_failed)
		result->status = STATUS_GATE_TRIPPED;
	return NULL;
}

struct error *report_print_so_far(struct workspace *workspace, const struct report_options *options,
				  FILE *out)
{
	AUTO(view_set_free) struct view_set set = { workspace, .request = &options->request };

	filter_terms_explain(workspace, NULL);
	return print_view(&set, options, out);
}
