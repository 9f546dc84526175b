#include "report/cli/print_view.h"

#include "report/export/folded.h"
#include "report/export/page/page.h"
#include "report/export/pprof.h"
#include "report/output/document.h"
#include "report/output/json.h"
#include "report/views/comparison/comparison_view.h"
#include "report/views/contention/contention_view.h"
#include "report/views/table/sheet_views.h"
#include "report/views/table/text_table.h"
#include "report/workspace/kernel_advice.h"

static void note_no_match(const char *what, const char *wanted, const char *suggestion,
			  string_vector *notes)
{
	if (suggestion)
		vector_push(notes, must_format("no %s called '%s' has samples; did you mean %s?",
					       what, wanted, suggestion));
	else
		vector_push(notes, must_format("no %s called '%s' has samples", what, wanted));
}

static void note_missing_stacks(const struct workspace *workspace, string_vector *notes)
{
	if (!workspace_has_stacks(workspace))
		vector_push(notes,
			    must_strdup("the recording has no call stacks\nrecord with prec -g"));
}

static void note_unread_binaries(struct workspace *workspace, string_vector *notes)
{
	const struct catalog *catalog = &workspace->profile.catalog;
	AUTO_FREE uint64_t *samples = must_calloc(catalog->binaries.count, sizeof(*samples));
	uint32_t busiest = 0;
	size_t count = 0;

	vector_each(cell, &workspace->profile.cells) {
		const struct catalog_function *function =
			catalog->functions.count ? &catalog->functions.at[cell->key.function]
						 : NULL;

		if (function && function->key.unread &&
		    catalog->binaries.at[function->key.binary].kind == BINARY_FILE)
			samples[function->key.binary] += cell->cost.samples;
	}
	for (uint32_t id = 0; id < catalog->binaries.count; id++) {
		samples[id] =
			samples[id] && !code_is_available(workspace->code, id) ? samples[id] : 0;
		count += samples[id] > 0;
		busiest = samples[id] > samples[busiest] ? id : busiest;
	}
	if (count)
		vector_push(
			notes,
			must_format(
				"some functions have no name, as %s%s gone or changed\nput the recorded files back, or use --symfs",
				shown_binary_path(workspace, busiest),
				count > 1 ? " and others are" : " is"));
}

static void print_totals(const struct workspace *workspace, FILE *out)
{
	AUTO(document_free) struct document document = { 0 };

	document_add_totals(&document, workspace);
	document_print(&document, out);
}

/* Frees `text`, which may be NULL. */
static void print_remark(char *text, FILE *out)
{
	for (char *rest = text; rest;)
		fprintf(out, "# %s\n", strsep(&rest, "\n"));
	free(text);
}

static void print_folded(struct workspace *workspace, FILE *out, string_vector *notes)
{
	folded_print(workspace, out);
	note_missing_stacks(workspace, notes);
	if (workspace_event_count(workspace) > 1)
		vector_push(
			notes,
			must_format(
				"these are the stacks of %s; --group-sort-idx chooses another event",
				workspace->profile.catalog.events.at[workspace->sort_event].name));
}

static bool is_sheet(const struct workspace *workspace)
{
	return workspace->options->format == FORMAT_CSV ||
	       workspace->options->format == FORMAT_MARKDOWN;
}

static void print_table(struct workspace *workspace, FILE *out, string_vector *notes)
{
	AUTO(hist_free) struct hist hist = { 0 };

	const struct report_options *options = workspace->options;

	hist_build(&hist, workspace, hist_request_from(options));
	note_unread_binaries(workspace, notes);
	if (options->inclusive || options->trees)
		note_missing_stacks(workspace, notes);
	if (workspace->options->format == FORMAT_JSON) {
		json_print(json_from_hist(&hist), out);
	} else if (is_sheet(workspace)) {
		sheet_print_hist(&hist, out);
	} else {
		print_totals(workspace, out);
		print_remark(kernel_advice_on_other(&workspace->profile, workspace->details), out);
		fputs("#\n", out);
		text_print_hist(&hist, out);
	}
	if (!hist.rows.at->child_count && hist.rows.count > 1)
		vector_push(notes, must_strdup("no row reaches --percent-limit"));
}

static void print_types(struct workspace *workspace, FILE *out, string_vector *notes)
{
	AUTO(type_report_destroy_at)
	struct type_report *types = type_report_build(workspace, workspace->options->subject, NULL);
	AUTO(document_free) struct document document = { 0 };

	if (workspace->options->format == FORMAT_JSON)
		json_print(json_from_types(types), out);
	else if (is_sheet(workspace))
		sheet_print_types(types, out);
	else
		document_add_types(&document, types);
	document_print(&document, out);
	if (workspace->options->format == FORMAT_TEXT)
		print_remark(kernel_advice_on_other(&workspace->profile, workspace->details), out);
	if (workspace->options->subject && !types->types.count)
		note_no_match("type", workspace->options->subject, types->suggestion, notes);
}

static void print_annotations_as_text(struct annotator *annotator, FILE *out)
{
	struct workspace *workspace = annotator->workspace;

	vector_each(function, &annotator->chosen) {
		AUTO(annotation_destroy_at)
		struct annotation *annotation =
			annotation_build(annotator, *function, workspace->percent_type);
		AUTO(document_free) struct document document = { 0 };

		document_add_annotation(&document, workspace, annotation);
		document_print(&document, out);
	}
	print_totals(workspace, out);
	if (annotator->unread_kernel != NO_ID) {
		AUTO_FREE char *why =
			kernel_advice_on_code(&workspace->profile, annotator->unread_kernel);

		print_remark(must_format("Kernel functions are left out, as %s", why), out);
	}
}

static void print_annotations(struct workspace *workspace, FILE *out, string_vector *notes)
{
	AUTO(annotator_free) struct annotator annotator = { 0 };

	annotator_init(&annotator, workspace);
	annotator_choose(&annotator, workspace->options->subject);
	if (workspace->options->format == FORMAT_JSON)
		json_print(json_from_annotations(&annotator), out);
	else
		print_annotations_as_text(&annotator, out);
	if (workspace->options->subject && !annotator.chosen.count)
		note_no_match("function", workspace->options->subject, annotator.suggestion, notes);
}

void print_view(struct workspace *workspace, FILE *out, string_vector *notes)
{
	AUTO(document_free) struct document header = { 0 };

	if (workspace->options->header && workspace->options->format == FORMAT_TEXT)
		document_add_header(&header, workspace);
	document_print(&header, out);
	if (workspace->options->format == FORMAT_PPROF) {
		pprof_print(workspace, out);
		return;
	}
	if (workspace->options->format == FORMAT_HTML) {
		html_print(workspace, out);
		return;
	}
	if (workspace->options->base) {
		comparison_print(workspace, out);
		return;
	}
	switch (workspace->options->view) {
	case VIEW_CONTENTION:
		findings_print_contention(workspace, out);
		break;
	case VIEW_ADVICE:
		findings_print_advice(workspace, out, notes);
		break;
	case VIEW_TABLE:
		(workspace->options->format == FORMAT_FOLDED ? print_folded
							     : print_table)(workspace, out, notes);
		break;
	case VIEW_DATA_TYPES:
		print_types(workspace, out, notes);
		break;
	case VIEW_ANNOTATION:
		print_annotations(workspace, out, notes);
		break;
	}
}
