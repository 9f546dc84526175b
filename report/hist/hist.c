#include "report/hist/hist.h"

void hist_free(struct hist *hist)
{
	vector_each(stacks, &hist->stacks)
		for (int kind = 0; kind < TREE_KINDS; kind++)
			vector_free(&stacks->of[kind]);
	key_table_free(&hist->stacks);
	key_table_free(&hist->rows);
	paths_forget(&hist->paths);
	arena_free(&hist->labels);
	vector_free(&hist->costs);
	vector_free(&hist->order);
	vector_free(&hist->ranked);
}

const struct cost *hist_wholes(const struct hist *hist, uint32_t row)
{
	uint32_t parent = hist->rows.at[row].key.parent;

	return parent && !hist->request.flat && !hist->request.percent_of_total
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
	return hist->request.flat ? 0 : hist->rows.at[row].key.parent;
}

static int compare_labels(const struct hist *hist, uint32_t a, uint32_t b, bool only_own_order)
{
	if (a == b)
		return 0;
	const struct row *first = &hist->rows.at[a], *second = &hist->rows.at[b];
	/* Only in a flat table do the parents differ. */
	int order = compare_labels(hist, first->key.parent, second->key.parent, only_own_order);

	if (order || (only_own_order && !hist->request.keys->at[first->level - 1]->in_own_order))
		return order;
	return label_compare(&first->label, &second->label);
}

static int compare_in_event_order(const struct hist *hist, const struct cost *a,
				  const struct cost *b)
{
	int order = 0;

	for (size_t event = 0; !order && event < report_event_count(hist->report); event++)
		order = COMPARE(b[event].period, a[event].period);
	return order;
}

static int compare_rows(const void *left, const void *right, void *context)
{
	const struct hist *hist = context;
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;

	return compare_labels(hist, a, b, true) ?: compare_in_event_order(hist, hist_costs(hist, a), hist_costs(hist, b))
		?: compare_in_event_order(hist, hist_self_costs(hist, a), hist_self_costs(hist, b)) ?: compare_labels(hist, a, b, false);
}

struct place {
	uint64_t period;
	uint32_t row;
};

/* Stable, and the greatest first. `spare` has room for as many. */
static void sort_by_period(struct place *places, struct place *spare, size_t count)
{
	uint64_t differing = 0;

	for (size_t i = 1; i < count; i++)
		differing |= places[i].period ^ places[0].period;
	for (unsigned shift = 0; shift < 64; shift += 8) {
		if (!(uint8_t)(differing >> shift))
			continue;
		uint32_t starts[UINT8_MAX + 2] = { 0 };

		for (size_t i = 0; i < count; i++)
			starts[1 + (uint8_t)(~places[i].period >> shift)]++;
		for (size_t digit = 1; digit <= UINT8_MAX; digit++)
			starts[digit] += starts[digit - 1];
		for (size_t i = 0; i < count; i++)
			spare[starts[(uint8_t)(~places[i].period >> shift)]++] = places[i];
		memcpy(places, spare, count * sizeof(*places));
	}
}

static uint64_t period_of(const struct hist *hist, uint32_t row, size_t event)
{
	return hist_costs(hist, row)[event].period;
}

/* Rows that tie keep their order. */
static void sort_by_event(const struct hist *hist, uint32_t *rows, size_t count, size_t event)
{
	if (count < 2)
		return;
	AUTO_FREE struct place *places = must_calloc(2 * count, sizeof(*places));

	for (size_t i = 0; i < count; i++)
		places[i] = (struct place){ period_of(hist, rows[i], event), rows[i] };
	sort_by_period(places, places + count, count);
	for (size_t i = 0; i < count; i++)
		rows[i] = places[i].row;
}

static bool has_own_order(const struct hist *hist)
{
	vector_each(key, hist->request.keys)
		if ((*key)->in_own_order)
			return true;
	return false;
}

/* Ranks hold all the breaking of ties, so this needs to look at no names. */
void hist_reorder(struct hist *hist)
{
	bool has_groups = has_own_order(hist);

	if (hist->ranked.count)
		memcpy(hist->order.at, hist->ranked.at, hist->ranked.count * sizeof(uint32_t));
	vector_each(parent, &hist->rows) {
		/* A group is the rows that a key such as time doesn't set apart. */
		for (size_t first = 0, end; first < parent->child_count; first = end) {
			uint32_t *rows = hist->order.at + parent->first_child;

			for (end = has_groups ? first + 1 : parent->child_count;
			     end < parent->child_count &&
			     !compare_labels(hist, rows[first], rows[end], true);)
				end++;
			sort_by_event(hist, rows + first, end - first, hist->report->sort_event);
		}
	}
}

/* Comparing whole rows is slow, so it is left for those that the first event can't tell apart. */
static void rank_rows(struct hist *hist, uint32_t *rows, size_t count)
{
	bool by_period = !has_own_order(hist);

	if (by_period)
		sort_by_event(hist, rows, count, 0);
	for (size_t first = 0, end; first < count; first = end) {
		for (end = by_period ? first + 1 : count;
		     end < count &&
		     period_of(hist, rows[end], 0) == period_of(hist, rows[first], 0);)
			end++;
		qsort_r(rows + first, end - first, sizeof(*rows), compare_rows, hist);
	}
}

static void give_label(struct hist *hist, uint32_t id)
{
	for (struct row *row = &hist->rows.at[id]; row->level && !row->label.text;
	     row = &hist->rows.at[row->key.parent])
		row->label = hist->request.keys->at[row->level - 1]->label_of(
			hist->report, row->key.id, &hist->labels);
}

static void order_rows(struct hist *hist)
{
	AUTO_VECTOR u32_vector shown = { 0 };
	uint32_t next = 0;

	for (uint32_t id = 1; id < hist->rows.count; id++) {
		if ((hist->request.flat && hist->rows.at[id].level < hist->request.keys->count) ||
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
			rank_rows(hist, hist->order.at + row->first_child, row->child_count);
	vector_each(row, &hist->order)
		vector_push(&hist->ranked, *row);
	if (hist->report->sort_event)
		hist_reorder(hist);
}

void hist_build(struct hist *hist, struct report *report, struct hist_request request)
{
	hist->report = report;
	hist->request = request;
	hist->paths = report_paths(report, sort_keys_need_lines(request.keys));
	hist_count(hist);
	order_rows(hist);
}

uint32_t hist_function(const struct hist *hist, uint32_t row)
{
	for (; row; row = hist->rows.at[row].key.parent)
		if (hist->request.keys->at[hist->rows.at[row].level - 1]->is_function)
			return hist->rows.at[row].key.id;
	return NO_ID;
}

struct call_node hist_call_tree(const struct hist *hist, uint32_t row, enum tree_kind kind,
				double least_percent, struct arena *arena)
{
	const struct row_stacks *stacks = key_table_find(&hist->stacks, row);
	struct tree_request request = { hist->report,
					&hist->paths,
					kind == TREE_CALLERS ? -1 : 1,
					hist->report->profile.totals,
					least_percent,
					arena };

	return stacks ? call_tree_build(&request, stacks->of[kind].at, stacks->of[kind].count)
		      : (struct call_node){ 0 };
}

struct hist_request hist_request_from(const struct report_options *options)
{
	return (struct hist_request){ &options->keys, options->flat, options->inclusive,
				      options->trees, options->percent_of_total };
}

static bool is_in_row(struct hist *hist, uint32_t row, const struct cell_key *cell,
		      const struct code_frame *frame)
{
	for (; row; row = hist->rows.at[row].key.parent)
		if (hist->request.keys->at[hist->rows.at[row].level - 1]->id_of(
			    hist->report, cell, frame) != hist->rows.at[row].key.id)
			return false;
	return true;
}

const struct cell_key *hist_typical_cell(struct hist *hist, uint32_t row,
					 const struct sort_key *key)
{
	KEY_TABLE(struct {
		uint64_t key;
		uint64_t weight;
	}) weights = { 0 };
	const struct cell_key *typical = NULL;
	uint64_t most = 0;

	vector_each(cell, &hist->report->profile.cells) {
		struct code_frame frame = paths_own_frame(&hist->paths, &cell->key);

		if (!is_in_row(hist, row, &cell->key, &frame) || !report_shows(hist->report, cell))
			continue;
		uint64_t *weight =
			&key_table_get(&weights, key->id_of(hist->report, &cell->key, &frame))
				 ->weight;

		*weight += cell->key.event == hist->report->sort_event ? cell->cost.period : 0;
		if (!typical || *weight > most) {
			most = *weight;
			typical = &cell->key;
		}
	}
	key_table_free(&weights);
	return typical;
}
