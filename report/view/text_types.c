/* Prints the data-type view. */
#include <inttypes.h>

#include "report/view/text.h"
#include "report/view/type_lines.h"

enum {
	FIGURE_WIDTH = 8,
	NUMBER_WIDTH = 11,
	TYPES_IN_SUMMARY = 10,
	MOST_MISSING_FILES = 5,
};

static int figures_width(const struct type_report *types)
{
	return FIGURE_WIDTH * types->events.count * (1 + types->report->options->show_samples);
}

static void print_figures(const struct type_report *types, const struct cost *costs,
			  const struct cost *wholes, FILE *out)
{
	vector_each(event, &types->events)
		fprintf(out, "%*.2f", FIGURE_WIDTH,
			percent_of(costs[*event].period, wholes[*event].period));
	vector_each(event, &types->events)
		if (types->report->options->show_samples)
			fprintf(out, " %*" PRIu64, FIGURE_WIDTH - 1, costs[*event].samples);
}

static void print_figure_titles(const struct type_report *types, FILE *out)
{
	int width = FIGURE_WIDTH * types->events.count;

	fprintf(out, "%*s", width, "Percent");
	if (types->report->options->show_samples)
		fprintf(out, "%*s", width, "Samples");
}

static void print_type(const struct type_report *types, const struct type_entry *entry, FILE *out)
{
	AUTO(type_lines_free) struct type_lines lines = { 0 };

	fprintf(out, "Annotate type: '%s' in %s (%" PRIu64 " samples):\n", entry->root.name,
		text_binary_path(types->report, entry->binary),
		type_report_samples(types, entry->root.costs));
	text_print_event_list(types->report, &types->events, out);
	print_figure_titles(types, out);
	fprintf(out, "%*s%*s  field\n", NUMBER_WIDTH, "offset", NUMBER_WIDTH, "size");
	type_lines_build(&lines, entry);
	vector_each(line, &lines.lines) {
		if (line->costs)
			print_figures(types, line->costs, entry->root.costs, out);
		else
			fprintf(out, "%*s", figures_width(types), "");
		if (line->node)
			fprintf(out, "%*" PRIu64 "%*" PRIu64, NUMBER_WIDTH, line->node->offset,
				NUMBER_WIDTH, line->node->size);
		else
			fprintf(out, "%*s", 2 * NUMBER_WIDTH, "");
		fprintf(out, "  %*s%s\n", 4 * line->depth, "", line->text);
	}
	fputc('\n', out);
}

static void print_shares(const struct type_report *types, FILE *out)
{
	const struct cost *totals = types->report->profile.totals;
	struct cost rest[MAX_EVENTS] = { 0 };

	print_figure_titles(types, out);
	fputs("  of each event\n", out);
	for (size_t i = 0; i < types->types.count; i++) {
		const struct member_node *root = &types->types.at[i].root;

		if (i < TYPES_IN_SUMMARY) {
			print_figures(types, root->costs, totals, out);
			fprintf(out, "  %s\n", root->name);
			continue;
		}
		vector_each(event, &types->events)
			cost_add(&rest[*event], root->costs[*event]);
	}
	if (types->types.count > TYPES_IN_SUMMARY) {
		print_figures(types, rest, totals, out);
		fprintf(out, "  %zu more types\n", types->types.count - TYPES_IN_SUMMARY);
	}
	for (int reason = 0; reason < UNTYPED_REASON_COUNT; reason++) {
		uint64_t samples = type_report_samples(types, types->untyped[reason]);

		if (!samples)
			continue;
		print_figures(types, types->untyped[reason], totals, out);
		fprintf(out, "  untyped, %s (%" PRIu64 " samples): %s\n",
			untyped_reason_name(reason), samples, untyped_reason_meaning(reason));
	}
}

static void print_missing_file(const struct type_report *types, const struct missing_file *missing,
			       FILE *out)
{
	struct report *report = types->report;
	const struct catalog_binary *binary = &report->profile.catalog.binaries.at[missing->binary];
	const char *path = text_binary_path(report, missing->binary);

	fprintf(out, "%" PRIu64 " samples: ", missing->samples);
	if (missing->reason == UNTYPED_NO_DEBUG_INFO)
		fprintf(out,
			"%s has no debug info. Build it with -g, or install its -dbg, -dbgsym or -debuginfo package.\n",
			path);
	else if (binary->kind == BINARY_FILE && !code_has_file(report->code, missing->binary))
		fprintf(out,
			"%s is gone, or is not the file that was recorded. Put it back, or use --symfs.\n",
			path);
	else
		fprintf(out, "the code of %s can't be read.\n", path);
}

void text_print_types(const struct type_report *types, FILE *out)
{
	vector_each(entry, &types->types)
		print_type(types, entry, out);
	text_print_totals(types->report, out);
	text_print_event_list(types->report, &types->events, out);
	print_shares(types, out);
	if (types->missing.count)
		fputc('\n', out);
	for (size_t i = 0; i < MIN(types->missing.count, MOST_MISSING_FILES); i++)
		print_missing_file(types, &types->missing.at[i], out);
	if (type_report_samples(types, types->untyped[UNTYPED_IMPRECISE]))
		fputs("\nFor types, record with -e '{mem-loads,mem-stores}'.\n", out);
}
