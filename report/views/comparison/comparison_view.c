#include "report/views/comparison/comparison_view.h"

#include <inttypes.h>

#include "report/output/json.h"
#include "report/output/sheet.h"

static char *format_cost_change(const struct comparison *comparison, uint32_t row, size_t event)
{
	double before = (double)comparison_cost(comparison, row, SIDE_BASE, event)->period,
	       after = (double)comparison_cost(comparison, row, SIDE_NEW, event)->period;

	return before ? must_format("%+.1f%%", 100 * (after - before) / before) : must_strdup("");
}

static void print_paired_rows(const struct comparison *comparison, uint32_t parent, int depth,
			      FILE *out)
{
	vector_each(row, &comparison->rows.at[parent].children) {
		AUTO_FREE char *full_name = parent ? NULL : comparison_full_name(comparison, *row);
		const char *state = comparison_state(comparison, *row);

		for (size_t event = 0; event < comparison->column_count; event++) {
			struct change change = comparison_change(comparison, *row, event);
			AUTO_FREE char *cost = format_cost_change(comparison, *row, event);

			fprintf(out, "%8.2f%%%7.2f%%%+8.2f%c%9s", change.share[SIDE_BASE],
				change.share[SIDE_NEW], change.points,
				change.is_within_error ? '~' : ' ', cost);
		}
		fprintf(out, "  %*s%s", 4 * depth, "",
			full_name ?: comparison->rows.at[*row].key.name);
		fprintf(out, strcmp(state, "both") ? "  (%s)\n" : "\n", state);
		print_paired_rows(comparison, *row, depth + 1, out);
	}
}

static void print_comparison_as_text(const struct comparison *comparison, FILE *out)
{
	fprintf(out,
		"# Against %s. Shares are of the total; ~ marks a change within sampling error.\n",
		comparison->base_name);
	for (size_t event = 0; event < comparison->column_count; event++) {
		AUTO_FREE char *cost = format_cost_change(comparison, 0, event);

		fprintf(out, "# %s: %" PRIu64 " samples, against %" PRIu64 "%s%s\n",
			comparison_event(comparison, event)->name,
			comparison_cost(comparison, 0, SIDE_NEW, event)->samples,
			comparison_cost(comparison, 0, SIDE_BASE, event)->samples,
			*cost ? "; cost " : "", cost);
	}
	fputs("#\n", out);
	for (size_t event = 0; event < comparison->column_count; event++)
		fprintf(out, "%-5s%-30s", event ? "" : "#",
			comparison_event(comparison, event)->name);
	fputc('\n', out);
	for (size_t event = 0; event < comparison->column_count; event++)
		fprintf(out, "%-1s%8s%8s%8s%10s", event ? "" : "#", "Base", "New", "Points",
			"Cost");
	fputc('\n', out);
	print_paired_rows(comparison, 0, 0, out);
}

static void put_paired_rows(struct sheet *sheet, const struct comparison *comparison,
			    uint32_t parent)
{
	vector_each(row, &comparison->rows.at[parent].children) {
		AUTO_FREE char *name = comparison_full_name(comparison, *row);
		const char *state = comparison_state(comparison, *row);

		sheet_text(sheet, name);
		sheet_text(sheet, strcmp(state, "both") ? state : "");
		for (size_t event = 0; event < comparison->column_count; event++) {
			struct change change = comparison_change(comparison, *row, event);
			AUTO_FREE char *cost = format_cost_change(comparison, *row, event);

			sheet_number(sheet, "%.2f", change.share[SIDE_BASE]);
			sheet_number(sheet, "%.2f", change.share[SIDE_NEW]);
			sheet_number(sheet, "%.2f", change.points);
			sheet_number(sheet, "%s", cost + (*cost == '+'));
			sheet_text(sheet, change.is_within_error ? "yes" : "no");
		}
		sheet_end_row(sheet);
		put_paired_rows(sheet, comparison, *row);
	}
}

static void print_comparison_as_sheet(const struct comparison *comparison, FILE *out)
{
	AUTO(sheet_free)
	struct sheet sheet = { .format = comparison->workspace->options->format, .out = out };

	sheet_text(&sheet, "name");
	sheet_text(&sheet, "state");
	for (size_t event = 0; event < comparison->column_count; event++) {
		static const char *const titles[] = { "base percent", "percent", "points",
						      "cost change", "within error" };

		for (size_t i = 0; i < ARRAY_SIZE(titles); i++)
			sheet_number_title(&sheet, "%s %s",
					   comparison_event(comparison, event)->name, titles[i]);
	}
	sheet_end_row(&sheet);
	put_paired_rows(&sheet, comparison, 0);
}

void comparison_print(struct workspace *workspace, FILE *out)
{
	const struct comparison *comparison = &workspace->assessment->comparison;

	if (workspace->options->format == FORMAT_JSON) {
		json_object *object = json_envelope(workspace, NULL);

		json_put_comparison(object, comparison);
		json_print(object, out);
	} else if (workspace->options->format == FORMAT_TEXT) {
		print_comparison_as_text(comparison, out);
	} else {
		print_comparison_as_sheet(comparison, out);
	}
}
