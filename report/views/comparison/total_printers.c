#include "report/views/comparison/total_printers.h"

#include <math.h>

#include "report/workspace/counts.h"

#define TITLE "Total"

static char *describe_basis(const struct comparison *comparison)
{
	AUTO_FREE char *runs = runs_describe(&comparison->runs);
	const struct total *total = comparison->totals.at;
	bool has_error = !total->shift.freedom && !counts_are_all(comparison->workspace);

	return must_format(
		"from %s%s%s", runs,
		filter_details(comparison->workspace->filter) ? ", of what the filters keep" : "",
		has_error ? ", so the noise is unknown" : "");
}

void totals_to_text(const struct comparison *comparison, struct document *document)
{
	AUTO_FREE char *basis = describe_basis(comparison);

	vector_each(total, &comparison->totals) {
		AUTO_FREE char *change = total_describe(total);

		document_line(document, "# %-6s %s",
			      total == comparison->totals.at ? TITLE ":" : "", change);
	}
	document_line(document, "# %-6s %s", "", basis);
}

void totals_to_markdown(const struct comparison *comparison, struct sheet *sheet)
{
	AUTO_FREE char *basis = describe_basis(comparison),
		       *first = total_describe(comparison->totals.at);
	AUTO_FREE char *sentence = must_format("%s, %s.", first, basis);

	sheet_paragraph(sheet, TITLE, sentence);
	for (size_t i = 1; i < comparison->totals.count; i++) {
		AUTO_FREE char *change = total_describe(&comparison->totals.at[i]);

		sheet_list_item(sheet, change);
	}
}

static void put_percent(json_object *entry, const char *name, double shift)
{
	if (!isnan(shift))
		json_put(entry, name, json_percent(percent_of_shift(shift)));
}

static json_object *json_amount(double value)
{
	return json_object_new_uint64(value < 0x1p64 ? (uint64_t)round(value) : UINT64_MAX);
}

void totals_to_json(const struct comparison *comparison, json_object *diff)
{
	static const char *const units[] = { "nanoseconds", "bytes", "count" };

	vector_each(total, &comparison->totals) {
		json_object *entry = json_append(diff, "totals", json_object_new_object());
		double margin = shift_margin(total->shift, CHANCE_BELOW_INTERVAL);
		AUTO_FREE char *summary = total_describe(total);

		json_put_text(entry, "name", total->name);
		json_put_text(entry, "unit", units[total->unit]);
		json_put(entry, "base", json_amount(total->typical[SIDE_BASE]));
		json_put(entry, "new", json_amount(total->typical[SIDE_NEW]));
		put_percent(entry, "change_percent", total->shift.estimate);
		if (total->shift.freedom) {
			put_percent(entry, "low_percent", total->shift.estimate - margin);
			put_percent(entry, "high_percent", total->shift.estimate + margin);
		}
		json_put_text(entry, "summary", summary);
	}
	json_put_number(diff, "base_runs", comparison->runs.count[SIDE_BASE]);
	json_put_number(diff, "runs", comparison->runs.count[SIDE_NEW]);
	json_put(diff, "paired", json_object_new_boolean(comparison->runs.are_paired));
}
