/* A hist for the page, which can show it flat or nested. */
#include "report/output/cutoff.h"
#include "report/output/sums.h"
#include "report/views/table/table_printers.h"

static double weight_of(const struct hist *hist, uint32_t row)
{
	return metric_greatest_percent(hist->workspace, hist_costs(hist, row));
}

static double least_percent(const struct hist *hist)
{
	size_t size = 30 + sums_size(hist->workspace) * (1 + hist->request.inclusive);
	struct cutoff cutoff = { 0 };

	for (uint32_t row = 1; row < hist->rows.count; row++)
		if (hist->rows.at[row].label.text)
			cutoff_add(&cutoff, weight_of(hist, row),
				   size + strlen(hist->rows.at[row].label.text));
	return cutoff_least(&cutoff, ROOM_FOR_TABLE);
}

static void list_with_parents(const struct hist *hist, uint32_t row, struct page_rows *rows)
{
	if (!row || rows->places[row] != NO_ID)
		return;
	list_with_parents(hist, hist->rows.at[row].key.parent, rows);
	rows->places[row] = rows->ids.count;
	vector_push(&rows->ids, row);
}

static bool parents_are_shown(const struct hist *hist, uint32_t row)
{
	while (!hist->request.flat && (row = hist->rows.at[row].key.parent))
		if (!workspace_reaches_limit(hist->workspace, hist_costs(hist, row),
					     hist_wholes(hist, row)))
			return false;
	return true;
}

struct page_rows page_rows_choose(const struct hist *hist)
{
	struct page_rows rows = { .places = must_calloc(hist->rows.count, sizeof(uint32_t)),
				  .place_count = hist->rows.count,
				  .least = least_percent(hist) };

	memset(rows.places, 0xff, hist->rows.count * sizeof(uint32_t));
	vector_each(row, &hist->ranked)
		if (weight_of(hist, *row) >= rows.least && parents_are_shown(hist, *row))
			list_with_parents(hist, *row, &rows);
	return rows;
}

void page_rows_free(struct page_rows *rows)
{
	vector_free(&rows->ids);
	free(rows->places);
}

void table_to_page(void *model, json_object *object)
{
	const struct hist *hist = model;
	AUTO(page_rows_free) struct page_rows rows = page_rows_choose(hist);
	json_object *list = json_put(object, "rows", json_object_new_array());

	vector_each(key, hist->request.keys) {
		json_object *entry = json_append(object, "keys", json_object_new_object());

		json_put_text(entry, "name", (*key)->name);
		json_put_text(entry, "title", (*key)->title);
		json_put(entry, "in_own_order", json_object_new_boolean((*key)->in_own_order));
	}
	json_put(object, "flat", json_object_new_boolean(hist->request.flat));
	json_put(object, "inclusive", json_object_new_boolean(hist->request.inclusive));
	json_put(object, "of_total", json_object_new_boolean(hist->request.percent_of_total));
	json_put_number(object, "metric", hist_metric(hist));
	json_put_cutoff(object, rows.least);
	vector_each(id, &rows.ids) {
		const struct row *row = &hist->rows.at[*id];
		json_object *entry = json_append_object(list);

		json_put_text(entry, "name", row->label.text);
		if (row->label.mark)
			json_put_text(entry, "mark", function_mark_text(row->label.mark));
		if (row->key.parent)
			json_put_number(entry, "parent", rows.places[row->key.parent]);
		json_put_sums(entry, "sums", hist->workspace, hist_self_costs(hist, *id));
		if (hist->request.inclusive)
			json_put_sums(entry, "inclusive", hist->workspace, hist_costs(hist, *id));
	}
}
