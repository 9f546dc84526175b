#include "report/hist/hist.h"

void hist_free(struct hist *hist)
{
	key_table_free(&hist->rows);
	vector_free(&hist->costs);
	vector_free(&hist->order);
}

static uint32_t find_row(struct hist *hist, uint64_t parent, uint64_t id, uint32_t level)
{
	bool added;
	struct row *row = key_table_add(&hist->rows, &added, { id, parent });

	if (added) {
		row->level = level;
		for (size_t event = 0; event < report_event_count(hist->report); event++)
			vector_push(&hist->costs, { 0 });
	}
	return row - hist->rows.at;
}

static void add_cell(struct hist *hist, const struct cell *cell)
{
	uint32_t row = 0;

	for (size_t i = 0; i < hist->keys->count; i++) {
		row = find_row(hist, row, hist->keys->at[i]->id_of(hist->report, &cell->key),
			       i + 1);
		cost_add(&hist->costs.at[row * report_event_count(hist->report) + cell->key.event],
			 cell->cost);
	}
}

const struct cost *hist_wholes(const struct hist *hist, uint32_t row)
{
	uint32_t parent = hist->rows.at[row].key.parent;

	return parent && !hist->flat && !hist->report->options->percent_of_total
		       ? hist_costs(hist, parent)
		       : hist->report->profile.totals;
}

const struct label *hist_label(const struct hist *hist, uint32_t row, size_t index)
{
	while (hist->rows.at[row].level > index + 1)
		row = hist->rows.at[row].key.parent;
	return &hist->rows.at[row].label;
}

static uint32_t shown_under(const struct hist *hist, uint32_t row)
{
	return hist->flat ? 0 : hist->rows.at[row].key.parent;
}

static int compare_labels(const struct hist *hist, uint32_t a, uint32_t b, bool only_own_order)
{
	size_t end = hist->rows.at[a].level;
	int order = 0;

	for (size_t i = hist->flat ? 0 : end - 1; !order && i < end; i++)
		if (!only_own_order || hist->keys->at[i]->in_own_order)
			order = label_compare(hist_label(hist, a, i), hist_label(hist, b, i));
	return order;
}

static int compare_rows(const void *left, const void *right, void *context)
{
	const struct hist *hist = context;
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;

	return compare_labels(hist, a, b, true)
		?: report_compare_costs(hist->report, hist_costs(hist, a), hist_costs(hist, b))
		?: compare_labels(hist, a, b, false);
}

static void give_label(struct hist *hist, uint32_t id)
{
	for (struct row *row = &hist->rows.at[id]; row->level && !row->label.text;
	     row = &hist->rows.at[row->key.parent])
		row->label = hist->keys->at[row->level - 1]->label_of(hist->report, row->key.id);
}

static void order_rows(struct hist *hist)
{
	AUTO_VECTOR u32_vector shown = { 0 };
	uint32_t next = 0;

	for (uint32_t id = 1; id < hist->rows.count; id++) {
		if ((hist->flat && hist->rows.at[id].level < hist->keys->count) ||
		    !report_reaches_limit(hist->report, hist_costs(hist, id),
					  hist_wholes(hist, id)))
			continue;
		give_label(hist, id);
		vector_push(&shown, id);
		hist->rows.at[shown_under(hist, id)].child_count++;
	}
	vector_each(row, &hist->rows) {
		row->first_child = next;
		next += row->child_count;
		row->child_count = 0;
	}
	vector_resize(&hist->order, shown.count);
	vector_each(id, &shown) {
		struct row *parent = &hist->rows.at[shown_under(hist, *id)];

		hist->order.at[parent->first_child + parent->child_count++] = *id;
	}
	vector_each(row, &hist->rows)
		if (row->child_count > 1)
			qsort_r(hist->order.at + row->first_child, row->child_count,
				sizeof(uint32_t), compare_rows, hist);
}

void hist_build(struct hist *hist, struct report *report, const sort_key_vector *keys, bool flat)
{
	hist->report = report;
	hist->keys = keys;
	hist->flat = flat;
	find_row(hist, NO_ID, 0, 0);
	vector_each(cell, &report->profile.cells)
		if (report_shows(report, cell))
			add_cell(hist, cell);
	order_rows(hist);
}
