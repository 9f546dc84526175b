/* Prints annotated functions. */
#include <inttypes.h>

#include "common/base/text.h"
#include "report/view/text.h"

enum {
	FIGURE_WIDTH = 8,
	ADDRESS_WIDTH = 9,
	TEXT_WIDTH = 40,
};

static int figures_width(const struct report *report)
{
	return FIGURE_WIDTH * report_event_count(report) * (1 + report->options->show_samples);
}

static void print_figures(const struct report *report, const struct annotation *annotation,
			  const struct cost *costs, FILE *out)
{
	for (size_t event = 0; event < report_event_count(report); event++)
		fprintf(out, "%*.2f", FIGURE_WIDTH,
			annotation_percent(annotation, report, costs, event,
					   report->options->percent_type));
	for (size_t event = 0; report->options->show_samples && event < report_event_count(report);
	     event++)
		fprintf(out, " %*" PRIu64, FIGURE_WIDTH - 1, costs[event].samples);
}

static void print_instruction(const struct report *report, const struct annotation *annotation,
			      size_t index, FILE *out)
{
	const struct annotated_instruction *at = &annotation->instructions.at[index];
	bool is_hottest = annotation->by_heat.count && annotation->by_heat.at[0] == index;

	if (at->file && (!index || at[-1].file != at->file || at[-1].line != at->line))
		fprintf(out, "%*s  %s:%u%s%s\n", figures_width(report), "",
			text_base_name(at->file), at->line, at->source ? "  " : "",
			at->source ?: "");
	print_figures(report, annotation, at->costs, out);
	fprintf(out, " %s%*" PRIx64 ":  ", is_hottest ? "=>" : "  ", ADDRESS_WIDTH, at->address);
	text_print_padded(at->text, at->member ? TEXT_WIDTH : 0, out);
	fprintf(out, "%s%s\n", at->member ? "  # " : "", at->member ?: "");
}

static uint64_t all_samples(const struct report *report, const struct cost *costs)
{
	uint64_t samples = 0;

	for (size_t event = 0; event < report_event_count(report); event++)
		samples += costs[event].samples;
	return samples;
}

static void print_annotation(struct report *report, const struct annotation *annotation, FILE *out)
{
	struct catalog *catalog = &report->profile.catalog;
	const char *path =
		text_binary_path(report, catalog->functions.at[annotation->function].key.binary);

	fprintf(out, "Annotate symbol: '%s' in %s (%" PRIu64 " samples, percent: %s):\n",
		catalog_function_name(catalog, annotation->function), path,
		all_samples(report, annotation->costs),
		percent_type_names[report->options->percent_type]);
	text_print_event_list(report, NULL, out);
	if (!annotation->instructions.count) {
		fprintf(out,
			"The code can't be read: %s is gone, is not the file that was recorded, or is not x86-64.\n\n",
			path);
		return;
	}
	fprintf(out, "%*s", FIGURE_WIDTH * (int)report_event_count(report), "Percent");
	if (report->options->show_samples)
		fprintf(out, "%*s", FIGURE_WIDTH * (int)report_event_count(report), "Samples");
	fprintf(out, "   %*s   instruction\n", ADDRESS_WIDTH, "address");
	for (size_t i = 0; i < annotation->instructions.count; i++)
		print_instruction(report, annotation, i, out);
	if (all_samples(report, annotation->unattributed)) {
		print_figures(report, annotation, annotation->unattributed, out);
		fputs("  (could be any of several instructions)\n", out);
	}
	fputc('\n', out);
}

void text_print_annotations(struct annotator *annotator, FILE *out)
{
	vector_each(function, &annotator->chosen) {
		AUTO(annotation_destroy_at)
		struct annotation *annotation = annotation_build(
			annotator, *function, annotator->report->options->percent_type);

		print_annotation(annotator->report, annotation, out);
	}
	text_print_totals(annotator->report, out);
}
