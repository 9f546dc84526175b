/* --diff. */
#include <inttypes.h>

#include "format/callgrind/callgrind_file.h"
#include "report/views/comparison/page_comparison.h"
#include "report/views/comparison/total_printers.h"
#include "report/workspace/counts.h"
#include "report/workspace/shortfalls.h"

EMBED(comparison_script, EMBEDDED_FILE("report/views/comparison/changes.js")
				 EMBEDDED_FILE("report/views/comparison/comparison.js"));

/* Without --diff the model stays zeroed, which only the page has to allow for. */
static struct error *build(void *model, struct view_set *set)
{
	return set->request->comparison.bases.count
		       ? comparison_build(model, set->workspace, set->request)
		       : NULL;
}

static void destroy(void *model)
{
	comparison_free(model);
}

static void note_other_caches(const struct comparison *comparison)
{
	static const char *const caches[] = { PROPERTY_D1_CACHE, PROPERTY_LL_CACHE };

	for (size_t i = 0; i < ARRAY_SIZE(caches); i++) {
		const char *before = property_find(
				   &comparison->base.profile.recordings.at->properties, caches[i]),
			   *after = property_find(
				   &comparison->workspace->profile.recordings.at->properties,
				   caches[i]);

		if (before && after && strcmp(before, after))
			note_add(
				comparison->workspace, NOTE_ALARM,
				"the %s was %s, and is %s, so the misses differ for that reason too\n"
				"give callgrind the same --D1 and --LL for both",
				caches[i], before, after);
	}
}

static void add_notes(void *model, struct workspace *workspace)
{
	const struct comparison *comparison = model;
	const struct profile *base = &comparison->base.profile;

	if (!comparison->column_count)
		return;
	const struct event *own = comparison_event(comparison, comparison->sort_event);

	if ((own->flags ^ base->catalog.events.at[comparison->base.display.sort_event].flags) &
	    EVENT_NO_KERNEL)
		note_add(
			workspace, NOTE_ALARM,
			"only one side sampled the kernel, so the shares differ for that reason too\n"
			"record both as the same user, or with %s:u",
			own->name);
	if (comparison->mixes_releases)
		note_add(workspace, NOTE_ALARM,
			 MIXED_RELEASES "\npack its recording again, with its binaries");
	note_other_caches(comparison);
	shortfalls_note_damage(workspace, base);
	shortfalls_note_losses(workspace, base);
}

#define each_shown(column, comparison)                                                             \
	for (size_t column = 0; column < comparison_all_columns(comparison); column++)             \
		if (comparison_shows_column(comparison, column))

/* One row as every format shows it. */
struct shown_row {
	const struct comparison *comparison;
	uint32_t id;
	size_t depth;
	const char *name; /* as short as the rows above it allow */
	const char *full_name;
	const char *state;
	const struct change *changes; /* one for each column */
};

/* Returns what to pass to the rows below this one. */
typedef void *row_printer(void *output, const struct shown_row *row);

static void print_rows(const struct comparison *comparison, uint32_t parent, row_printer *print,
		       void *output)
{
	AUTO_FREE struct change *changes =
		must_calloc(comparison_all_columns(comparison), sizeof(*changes));

	vector_each(row, &comparison->rows.at[parent].children) {
		AUTO_FREE char *full_name = comparison_full_name(comparison, *row);

		for (size_t column = 0; column < comparison_all_columns(comparison); column++)
			changes[column] = comparison_column(comparison, *row, column);
		void *below = print(
			output, &(struct shown_row){
					comparison, *row, comparison->rows.at[parent].depth,
					parent ? comparison->rows.at[*row].key.name : full_name,
					full_name, comparison_state(comparison, *row), changes });

		print_rows(comparison, *row, print, below);
	}
}

/* "+12.5%"; or "" for a row that had no cost. */
static char *format_cost_change(const struct comparison *comparison, struct change change)
{
	return change.period[SIDE_BASE]
		       ? must_format("%+.1f%%", comparison_cost_change(comparison, change))
		       : must_strdup("");
}

/* To the innermost function, type or member that the row names, on the new side. */
static struct document_link link_of(const struct shown_row *row)
{
	const struct comparison *comparison = row->comparison;
	const struct paired_row *rows = comparison->rows.at;

	if (comparison->request->comparison.by_types)
		return (struct document_link){ LINK_MEMBER, .name = row->full_name };
	for (const struct paired_row *at = &rows[row->id]; at->depth; at = &rows[at->key.parent]) {
		const struct sort_key *key = comparison->request->table.keys->at[at->depth - 1];

		if (key->is_function || key->needs_types)
			return (struct document_link){ key->is_function ? LINK_FUNCTION
									: LINK_MEMBER,
						       .name = at->key.name };
	}
	return (struct document_link){ 0 };
}

static void end_text_row(struct document *document, const struct shown_row *row)
{
	buffer_printf(&document->pending, "  %*s%s", (int)(4 * row->depth), "", row->name);
	if (strcmp(row->state, "both"))
		buffer_printf(&document->pending, "  (%s)", row->state);
	document_flush_line(document);
	document_link(document, link_of(row));
}

static void *print_text_row(void *output, const struct shown_row *row)
{
	struct document *document = output;

	each_shown(column, row->comparison) {
		const struct change *change = &row->changes[column];
		AUTO_FREE char *cost = format_cost_change(row->comparison, *change);

		buffer_printf(&document->pending, "%8.2f%%%7.2f%%%+8.2f%c%9s",
			      change->share[SIDE_BASE], change->share[SIDE_NEW], change->points,
			      change->is_within_error ? '~' : ' ', cost);
	}
	end_text_row(document, row);
	return output;
}

static bool is_main_column(const struct comparison *comparison, size_t column)
{
	return counts_event_is_main(comparison->workspace, comparison->events[SIDE_NEW].at[column],
				    comparison->is_about_types);
}

/* As format_cost_change(), but a count that stayed the same is told from one that nearly did. */
static char *format_count_change(const struct comparison *comparison, struct change change)
{
	if (!change.period[SIDE_BASE])
		return change.period[SIDE_NEW] ? must_format("+%" PRIu64, change.period[SIDE_NEW])
					       : must_strdup("");
	return comparison_cost_change(comparison, change) ? format_cost_change(comparison, change)
							  : must_strdup("=");
}

static void *print_counted_row(void *output, const struct shown_row *row)
{
	const struct comparison *comparison = row->comparison;
	struct document *document = output;
	struct cost sums[SIDES];

	comparison_sum(comparison, row->id, &comparison->order, sums);
	buffer_printf(&document->pending, " %13" PRIu64 " %13" PRIu64, sums[SIDE_BASE].period,
		      sums[SIDE_NEW].period);
	for (size_t column = 0; column < comparison->column_count; column++) {
		AUTO_FREE char *change = format_count_change(comparison, row->changes[column]);

		if (is_main_column(comparison, column))
			buffer_printf(&document->pending, " %8s", change);
	}
	end_text_row(document, row);
	return output;
}

/* Four columns for each of a dozen events would be too wide. */
static void counts_to_text(const struct comparison *comparison, struct document *document)
{
	document_line(document,
		      "# Against %s. Base and New count %s; the rest is the change in each count.",
		      comparison->base_name, comparison->order.name);
	for (size_t column = 0; column < comparison->column_count; column++) {
		struct change change = comparison_change(comparison, 0, column);
		AUTO_FREE char *cost = format_cost_change(comparison, change);

		document_line(document, "# %s: %" PRIu64 ", against %" PRIu64 "%s%s",
			      comparison_event(comparison, column)->name, change.period[SIDE_NEW],
			      change.period[SIDE_BASE], *cost ? "; " : "", cost);
	}
	document_line(document, "#");
	buffer_printf(&document->pending, "#%13s %13s", "Base", "New");
	for (size_t column = 0; column < comparison->column_count; column++)
		if (is_main_column(comparison, column))
			buffer_printf(&document->pending, " %8s",
				      comparison_event(comparison, column)->name);
	document_flush_line(document);
	print_rows(comparison, 0, print_counted_row, document);
}

static void to_text(void *model, struct document *document)
{
	const struct comparison *comparison = model;

	totals_to_text(comparison, document);
	if (counts_are_all(comparison->workspace)) {
		counts_to_text(comparison, document);
		return;
	}
	document_line(
		document,
		"# Against %s. Shares are of the total; ~ marks a change within sampling error.",
		comparison->base_name);
	for (size_t event = 0; event < comparison->column_count; event++) {
		AUTO_FREE char *cost =
			format_cost_change(comparison, comparison_change(comparison, 0, event));

		document_line(document, "# %s: %" PRIu64 " samples, against %" PRIu64 "%s%s",
			      comparison_event(comparison, event)->name,
			      comparison_cost(comparison, 0, SIDE_NEW, event)->samples,
			      comparison_cost(comparison, 0, SIDE_BASE, event)->samples,
			      *cost ? "; cost " : "", cost);
	}
	for (size_t column = comparison->column_count; column < comparison_all_columns(comparison);
	     column++) {
		struct change change = comparison_column(comparison, 0, column);
		AUTO_FREE char *cost = format_cost_change(comparison, change);

		document_line(document, "# %s%s: %.3f s, against %.3f%s%s",
			      comparison_column_name(comparison, column),
			      column > comparison->column_count ? " (estimated)" : "",
			      (double)change.period[SIDE_NEW] / NS_PER_SECOND,
			      (double)change.period[SIDE_BASE] / NS_PER_SECOND, *cost ? "; " : "",
			      cost);
	}
	document_line(document, "#");
	each_shown(column, comparison)
		buffer_printf(&document->pending, "%-5s%-30s", document->pending.count ? "" : "#",
			      comparison_column_name(comparison, column));
	document_flush_line(document);
	each_shown(column, comparison)
		buffer_printf(&document->pending, "%-1s%8s%8s%8s%10s",
			      document->pending.count ? "" : "#", "Base", "New", "Points", "Cost");
	document_flush_line(document);
	print_rows(comparison, 0, print_text_row, document);
}

static void *print_sheet_row(void *sheet, const struct shown_row *row)
{
	sheet_text(sheet, row->full_name);
	sheet_text(sheet, strcmp(row->state, "both") ? row->state : "");
	each_shown(column, row->comparison) {
		const struct change *change = &row->changes[column];
		AUTO_FREE char *cost = format_cost_change(row->comparison, *change);

		sheet_number(sheet, "%.2f", change->share[SIDE_BASE]);
		sheet_number(sheet, "%.2f", change->share[SIDE_NEW]);
		sheet_number(sheet, "%.2f", change->points);
		sheet_number(sheet, "%s", cost + (*cost == '+'));
		sheet_text(sheet, !row->id ? "" : change->is_within_error ? "yes" : "no");
	}
	sheet_end_row(sheet);
	return sheet;
}

static void *print_counted_sheet_row(void *sheet, const struct shown_row *row)
{
	sheet_text(sheet, row->full_name);
	sheet_text(sheet, strcmp(row->state, "both") ? row->state : "");
	for (size_t column = 0; column < row->comparison->column_count; column++) {
		const struct change *change = &row->changes[column];
		AUTO_FREE char *cost = format_cost_change(row->comparison, *change);

		if (!is_main_column(row->comparison, column))
			continue;
		sheet_number(sheet, "%" PRIu64, change->period[SIDE_NEW]);
		sheet_number(sheet, "%s", cost);
	}
	sheet_end_row(sheet);
	return sheet;
}

/* For people to read, where CSV has the same columns whatever the source. */
static void counts_to_markdown(const struct comparison *comparison, struct sheet *sheet)
{
	for (size_t column = 0; column < comparison->column_count; column++) {
		if (!is_main_column(comparison, column))
			continue;
		sheet_number_title(sheet, "%s", comparison_event(comparison, column)->name);
		sheet_number_title(sheet, "change");
	}
	sheet_end_row(sheet);
	print_rows(comparison, 0, print_counted_sheet_row, sheet);
}

/* CSV has no place for the totals, so this has the change in each column's sum. */
static void print_total_row(const struct comparison *comparison, struct sheet *sheet)
{
	AUTO_FREE struct change *changes =
		must_calloc(comparison_all_columns(comparison), sizeof(*changes));

	for (size_t column = 0; column < comparison_all_columns(comparison); column++)
		changes[column] = comparison_column(comparison, 0, column);
	print_sheet_row(sheet, &(struct shown_row){ comparison, .full_name = "(total)",
						    .state = "total", .changes = changes });
}

static void to_sheet(void *model, struct sheet *sheet)
{
	static const char *const titles[] = { "base percent", "percent", "points", "cost change",
					      "within error" };
	const struct comparison *comparison = model;

	totals_to_markdown(comparison, sheet);
	sheet_text(sheet, "name");
	sheet_text(sheet, "state");
	if (counts_are_all(comparison->workspace) && !sheet_is_csv(sheet)) {
		counts_to_markdown(comparison, sheet);
		return;
	}
	each_shown(column, comparison)
		for (size_t i = 0; i < ARRAY_SIZE(titles); i++)
			sheet_number_title(sheet, "%s %s",
					   comparison_column_name(comparison, column), titles[i]);
	sheet_end_row(sheet);
	if (sheet_is_csv(sheet))
		print_total_row(comparison, sheet);
	print_rows(comparison, 0, print_sheet_row, sheet);
}

typedef json_object *json_adder(json_object *object, const char *name, json_object *value);

static void put_change(json_object *entry, const struct change *change, json_adder *add)
{
	add(entry, "base_percent", json_percent(change->share[SIDE_BASE]));
	add(entry, "percent", json_percent(change->share[SIDE_NEW]));
	add(entry, "change", json_percent(change->points));
	add(entry, "base_period", json_object_new_uint64(change->period[SIDE_BASE]));
	add(entry, "period", json_object_new_uint64(change->period[SIDE_NEW]));
	add(entry, "within_error", json_object_new_boolean(change->is_within_error));
}

static void *print_json_row(void *list, const struct shown_row *row)
{
	const struct comparison *comparison = row->comparison;
	json_object *entry = json_append_object(list);

	json_put_text(entry, "name", row->name);
	json_put_text(entry, "state", row->state);
	for (size_t column = 0; column < comparison->column_count; column++)
		put_change(entry, &row->changes[column], json_append);
	for (size_t column = comparison->column_count; column < comparison_all_columns(comparison);
	     column++)
		put_change(json_put(entry, comparison_column_name(comparison, column),
				    json_object_new_object()),
			   &row->changes[column], json_put);
	return json_put(entry, "rows", json_object_new_array());
}

static void to_json(void *model, json_object *object)
{
	const struct comparison *comparison = model;

	if (!comparison->column_count)
		return;
	json_object *diff = json_put(object, "diff", json_object_new_object());

	totals_to_json(comparison, diff);
	json_put_text(diff, "base", comparison->base_name);
	json_put(diff, "base_complete",
		 json_object_new_boolean(profile_is_complete(&comparison->base.profile)));
	json_put_number(diff, "base_lost", profile_overall(&comparison->base.profile).lost);
	for (size_t event = 0; event < comparison->column_count; event++)
		json_append(diff, "events",
			    json_object_new_string(comparison_event(comparison, event)->name));
	print_rows(comparison, 0, print_json_row, json_put(diff, "rows", json_object_new_array()));
}

const struct view comparison_view = {
	.name = "comparison",
	.model_size = sizeof(struct comparison),
	.build = build,
	.destroy = destroy,
	.add_notes = add_notes,
	.to_text = to_text,
	.to_json = to_json,
	.to_sheet = to_sheet,
	.to_page = comparison_to_page,
	.page_script = comparison_script,
};
