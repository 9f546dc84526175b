#include "report/view/findings_view.h"

#include <inttypes.h>

#include "report/export/sheet.h"
#include "report/view/document.h"
#include "report/view/json.h"

enum {
	MOST_THREADS_LISTED = 6
};

static bool is_json(const struct report *report)
{
	return report->options->format == FORMAT_JSON;
}

static void print_threads(const char *role, const u32_vector *tids, FILE *out)
{
	if (!tids->count)
		return;
	fprintf(out, "%26s%s", "", role);
	for (size_t i = 0; i < MIN(tids->count, MOST_THREADS_LISTED); i++)
		fprintf(out, "%s %u", i ? "," : "", tids->at[i]);
	if (tids->count > MOST_THREADS_LISTED)
		fprintf(out, " and %zu more", tids->count - MOST_THREADS_LISTED);
	fputc('\n', out);
}

static void print_line(const struct contended_line *line, uint64_t whole, FILE *out)
{
	fprintf(out,
		"\n%.2f%%  %s sharing: line %#" PRIx64 "%s%s, between %u threads of process %u",
		percent_of(line->cost.period, whole), line->is_true_sharing ? "true" : "false",
		line->address, line->object ? " of " : "", line->object ?: "", line->threads,
		line->pid);
	if (line->hitm)
		fprintf(out, ", %" PRIu64 " HITM", line->hitm);
	fprintf(out, "\n%8s%8s%6s  member\n", "Percent", "offset", "size");
	vector_each(member, &line->members) {
		fprintf(out, "%8.2f%8u%6u  %s\n", percent_of(member->cost.period, whole),
			member->offset, member->size, member->name);
		print_threads("read by", &member->readers, out);
		print_threads("written by", &member->writers, out);
		vector_each(source, &member->sources)
			fprintf(out, "%26sat %s\n", "", *source);
	}
}

void findings_print_contention(struct report *report, FILE *out)
{
	AUTO(contention_free) struct contention contention = { 0 };

	contention_find(&contention, report);
	if (is_json(report)) {
		json_object *object = json_envelope(report, NULL);

		json_put_contention(object, &contention);
		json_print(object, out);
		return;
	}
	fprintf(out, "# %.1f%% of %" PRIu64 " samples have a data address\n",
		percent_of(contention.with_address, contention.total.samples),
		contention.total.samples);
	vector_each(line, &contention.lines)
		print_line(line, contention.total.period, out);
	if (!contention.lines.count)
		fputs(contention.with_address
			      ? "No contended cache line was found.\n"
			      : "For addresses, record with -e '{mem-loads,mem-stores}'.\n",
		      out);
}

static void print_proposal(struct report *report, const struct proposal *proposal, FILE *out)
{
	fprintf(out, "// %s in %s: %.2f%% of the memory cost\n", proposal->type,
		shown_binary_path(report, proposal->binary), proposal->percent);
	vector_each(reason, &proposal->reasons)
		fprintf(out, "// %s\n", *reason);
	fprintf(out,
		"// Cache lines that hold 90%% of its cost: %" PRIu64 " -> %" PRIu64
		". Size: %" PRIu64 " -> %" PRIu64 " bytes.\n",
		proposal->before.hot_lines, proposal->after.hot_lines, proposal->before.size,
		proposal->after.size);
	vector_each(line, &proposal->declaration)
		fprintf(out, "%s\n", *line);
	fputc('\n', out);
}

void findings_print_advice(struct report *report, FILE *out, string_vector *notes)
{
	AUTO(advice_free) struct advice advice = { 0 };

	advice_work_out(&advice, report);
	if (is_json(report)) {
		json_object *object = json_envelope(report, NULL);

		json_put_advice(object, &advice);
		json_print(object, out);
	}
	vector_each(proposal, &advice.proposals)
		if (!is_json(report))
			print_proposal(report, proposal, out);
	if (!advice.types->types.count)
		vector_push(
			notes,
			must_strdup(
				"no advice: no such type has samples\nprep --data-type says why"));
	else if (!advice.proposals.count)
		vector_push(
			notes,
			must_strdup(
				"no advice: there is little to gain, too few samples, or no type that you can change"));
}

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

		for (size_t event = 0; event < comparison->events->count; event++) {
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
	for (size_t event = 0; event < comparison->events->count; event++) {
		AUTO_FREE char *cost = format_cost_change(comparison, 0, event);

		fprintf(out, "# %s: %" PRIu64 " samples, against %" PRIu64 "%s%s\n",
			comparison_event(comparison, event)->name,
			comparison_cost(comparison, 0, SIDE_NEW, event)->samples,
			comparison_cost(comparison, 0, SIDE_BASE, event)->samples,
			*cost ? "; cost " : "", cost);
	}
	fputs("#\n", out);
	for (size_t event = 0; event < comparison->events->count; event++)
		fprintf(out, "%-5s%-30s", event ? "" : "#",
			comparison_event(comparison, event)->name);
	fputc('\n', out);
	for (size_t event = 0; event < comparison->events->count; event++)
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
		for (size_t event = 0; event < comparison->events->count; event++) {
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
	struct sheet sheet = { .format = comparison->report->options->format, .out = out };

	sheet_text(&sheet, "name");
	sheet_text(&sheet, "state");
	for (size_t event = 0; event < comparison->events->count; event++) {
		static const char *const titles[] = { "base percent", "percent", "points",
						      "cost change", "within error" };

		for (size_t i = 0; i < ARRAY_SIZE(titles); i++)
			sheet_number_title(&sheet, "%s %s",
					   comparison_event(comparison, event)->name, titles[i]);
	}
	sheet_end_row(&sheet);
	put_paired_rows(&sheet, comparison, 0);
}

void findings_print_comparison(struct report *report, FILE *out)
{
	const struct comparison *comparison = &report->assessment->comparison;

	if (is_json(report)) {
		json_object *object = json_envelope(report, NULL);

		json_put_comparison(object, comparison);
		json_print(object, out);
	} else if (report->options->format == FORMAT_TEXT) {
		print_comparison_as_text(comparison, out);
	} else {
		print_comparison_as_sheet(comparison, out);
	}
}
