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

static void note_missing_stacks(const struct report *report, string_vector *notes)
{
	if (!report_has_stacks(report))
		vector_push(notes,
			    must_strdup("the recording has no call stacks\nrecord with prec -g"));
}

static void note_unread_binaries(struct report *report, string_vector *notes)
{
	const struct catalog *catalog = &report->profile.catalog;
	AUTO_FREE uint64_t *samples = must_calloc(catalog->binaries.count, sizeof(*samples));
	uint32_t busiest = 0;
	size_t count = 0;

	vector_each(cell, &report->profile.cells) {
		const struct catalog_function *function =
			catalog->functions.count ? &catalog->functions.at[cell->key.function]
						 : NULL;

		if (function && function->key.unread &&
		    catalog->binaries.at[function->key.binary].kind == BINARY_FILE)
			samples[function->key.binary] += cell->cost.samples;
	}
	for (uint32_t id = 0; id < catalog->binaries.count; id++) {
		samples[id] = samples[id] && !code_is_available(report->code, id) ? samples[id] : 0;
		count += samples[id] > 0;
		busiest = samples[id] > samples[busiest] ? id : busiest;
	}
	if (count)
		vector_push(
			notes,
			must_format(
				"some functions have no name, as %s%s gone or changed\nput the recorded files back, or use --symfs",
				shown_binary_path(report, busiest),
				count > 1 ? " and others are" : " is"));
}

static void print_totals(const struct report *report, FILE *out)
{
	AUTO(document_free) struct document document = { 0 };

	document_add_totals(&document, report);
	document_print(&document, out);
}

/* Frees `text`, which may be NULL. */
static void print_remark(char *text, FILE *out)
{
	for (char *rest = text; rest;)
		fprintf(out, "# %s\n", strsep(&rest, "\n"));
	free(text);
}

static void print_folded(struct report *report, FILE *out, string_vector *notes)
{
	folded_print(report, out);
	note_missing_stacks(report, notes);
	if (report_event_count(report) > 1)
		vector_push(
			notes,
			must_format(
				"these are the stacks of %s; --group-sort-idx chooses another event",
				report->profile.catalog.events.at[report->sort_event].name));
}

static bool is_sheet(const struct report *report)
{
	return report->options->format == FORMAT_CSV || report->options->format == FORMAT_MARKDOWN;
}

static void print_table(struct report *report, FILE *out, string_vector *notes)
{
	AUTO(hist_free) struct hist hist = { 0 };

	const struct report_options *options = report->options;

	hist_build(&hist, report, hist_request_from(options));
	note_unread_binaries(report, notes);
	if (options->inclusive || options->trees)
		note_missing_stacks(report, notes);
	if (report->options->format == FORMAT_JSON) {
		json_print(json_from_hist(&hist), out);
	} else if (is_sheet(report)) {
		sheet_print_hist(&hist, out);
	} else {
		print_totals(report, out);
		print_remark(kernel_advice_on_other(&report->profile, report->details), out);
		fputs("#\n", out);
		text_print_hist(&hist, out);
	}
	if (!hist.rows.at->child_count && hist.rows.count > 1)
		vector_push(notes, must_strdup("no row reaches --percent-limit"));
}

static void print_types(struct report *report, FILE *out, string_vector *notes)
{
	AUTO(type_report_destroy_at)
	struct type_report *types = type_report_build(report, report->options->subject, NULL);
	AUTO(document_free) struct document document = { 0 };

	if (report->options->format == FORMAT_JSON)
		json_print(json_from_types(types), out);
	else if (is_sheet(report))
		sheet_print_types(types, out);
	else
		document_add_types(&document, types);
	document_print(&document, out);
	if (report->options->format == FORMAT_TEXT)
		print_remark(kernel_advice_on_other(&report->profile, report->details), out);
	if (report->options->subject && !types->types.count)
		note_no_match("type", report->options->subject, types->suggestion, notes);
}

static void print_annotations_as_text(struct annotator *annotator, FILE *out)
{
	struct report *report = annotator->report;

	vector_each(function, &annotator->chosen) {
		AUTO(annotation_destroy_at)
		struct annotation *annotation =
			annotation_build(annotator, *function, report->percent_type);
		AUTO(document_free) struct document document = { 0 };

		document_add_annotation(&document, report, annotation);
		document_print(&document, out);
	}
	print_totals(report, out);
	if (annotator->unread_kernel != NO_ID) {
		AUTO_FREE char *why =
			kernel_advice_on_code(&report->profile, annotator->unread_kernel);

		print_remark(must_format("Kernel functions are left out, as %s", why), out);
	}
}

static void print_annotations(struct report *report, FILE *out, string_vector *notes)
{
	AUTO(annotator_free) struct annotator annotator = { 0 };

	annotator_init(&annotator, report);
	annotator_choose(&annotator, report->options->subject);
	if (report->options->format == FORMAT_JSON)
		json_print(json_from_annotations(&annotator), out);
	else
		print_annotations_as_text(&annotator, out);
	if (report->options->subject && !annotator.chosen.count)
		note_no_match("function", report->options->subject, annotator.suggestion, notes);
}

void print_view(struct report *report, FILE *out, string_vector *notes)
{
	AUTO(document_free) struct document header = { 0 };

	if (report->options->header && report->options->format == FORMAT_TEXT)
		document_add_header(&header, report);
	document_print(&header, out);
	if (report->options->format == FORMAT_PPROF) {
		pprof_print(report, out);
		return;
	}
	if (report->options->format == FORMAT_HTML) {
		html_print(report, out);
		return;
	}
	if (report->options->base) {
		comparison_print(report, out);
		return;
	}
	switch (report->options->view) {
	case VIEW_CONTENTION:
		findings_print_contention(report, out);
		break;
	case VIEW_ADVICE:
		findings_print_advice(report, out, notes);
		break;
	case VIEW_TABLE:
		(report->options->format == FORMAT_FOLDED ? print_folded : print_table)(report, out,
											notes);
		break;
	case VIEW_DATA_TYPES:
		print_types(report, out, notes);
		break;
	case VIEW_ANNOTATION:
		print_annotations(report, out, notes);
		break;
	}
}
