/*
 * Puts a hist's rows in order. Comparing whole rows is slow, and most rows of a large table tie, so
 * all are sorted by name first, and then stably by each figure, the least significant first.
 */
#include <endian.h>

#include "report/hist/hist.h"

enum {
	FEW_ROWS = 24 /* for which comparing is quicker than counting */
};

struct place {
	uint64_t key;
	uint32_t row;
};

typedef VECTOR(struct place) place_vector;

/* Stable. `spare` has room for as many. */
static void sort_places(struct place *places, struct place *spare, size_t count)
{
	struct place *from = places, *to = spare;
	uint64_t differing = 0;

	for (size_t i = 1; i < count; i++)
		differing |= places[i].key ^ places[0].key;
	while (differing) {
		unsigned shift = __builtin_ctzll(differing);
		uint32_t starts[UINT8_MAX + 2] = { 0 };
		struct place *sorted = to;

		for (size_t i = 0; i < count; i++)
			starts[1 + (uint8_t)(from[i].key >> shift)]++;
		for (size_t digit = 1; digit <= UINT8_MAX; digit++)
			starts[digit] += starts[digit - 1];
		for (size_t i = 0; i < count; i++)
			sorted[starts[(uint8_t)(from[i].key >> shift)]++] = from[i];
		to = from;
		from = sorted;
		differing &= ~((uint64_t)UINT8_MAX << shift);
	}
	if (from != places)
		memcpy(places, from, count * sizeof(*places));
}

/* The end of the run of equal keys that begins at `first`. */
static size_t end_of_run(const struct place *places, size_t first, size_t count)
{
	size_t end = first + 1;

	while (end < count && places[end].key == places[first].key)
		end++;
	return end;
}

static int compare_labels(const void *left, const void *right, void *context)
{
	const struct row *rows = context;

	return label_compare(&rows[((const struct place *)left)->row].label,
			     &rows[((const struct place *)right)->row].label);
}

/* Step 0 is the number. Each later one is eight bytes of a text that has not ended yet. */
static uint64_t label_key(const struct label *label, size_t step)
{
	uint64_t bytes = 0;

	if (!step)
		return label->number ^ BIT(63);
	const char *text = label->text + (step - 1) * sizeof(bytes);

	memcpy(&bytes, text, strnlen(text, sizeof(bytes)));
	return be64toh(bytes);
}

/* Their labels are the same before `step`. */
static void sort_by_label(const struct hist *hist, struct place *places, struct place *spare,
			  size_t count, size_t step)
{
	bool text_has_ended = step > 1 && !(uint8_t)places[0].key;

	if (count <= FEW_ROWS || text_has_ended) {
		qsort_r(places, count, sizeof(*places), compare_labels, hist->rows.at);
		return;
	}
	for (size_t i = 0; i < count; i++)
		places[i].key = label_key(&hist->rows.at[places[i].row].label, step);
	sort_places(places, spare, count);
	for (size_t first = 0, end; first < count; first = end) {
		end = end_of_run(places, first, count);
		if (end - first > 1)
			sort_by_label(hist, places + first, spare, end - first, step + 1);
	}
}

/* Rows with equal labels share a rank, so that their order, which is chance, decides nothing. */
static void give_ranks(const struct hist *hist, const place_vector *list, size_t first, size_t end,
		       uint32_t *ranks)
{
	for (size_t i = first, rank = first; i < end; i++) {
		if (compare_labels(&list->at[rank], &list->at[i], hist->rows.at))
			rank = i;
		ranks[list->at[i].row] = rank;
	}
}

/* Lists the rows that have labels: level by level, and each level by its labels from the top. */
static void list_by_name(const struct hist *hist, place_vector *list, struct place *spare)
{
	AUTO_FREE uint32_t *ranks = must_calloc(hist->rows.count, sizeof(*ranks));

	for (uint32_t level = 1; level <= hist->request.keys->count; level++) {
		size_t start = list->count;

		vector_each(row, &hist->rows)
			if (row->level == level && row->label.text)
				vector_push(list, { ranks[row->key.parent], row - hist->rows.at });
		sort_places(list->at + start, spare, list->count - start);
		for (size_t first = start, end; first < list->count; first = end) {
			end = end_of_run(list->at, first, list->count);
			sort_by_label(hist, list->at + first, spare, end - first, 0);
			if (level < hist->request.keys->count)
				give_ranks(hist, list, first, end, ranks);
		}
	}
}

/* `column` counts on from the events into their self costs. */
static void sort_by_cost(const struct hist *hist, place_vector *list, struct place *spare,
			 size_t column)
{
	vector_each(place, list)
		place->key = ~hist_costs(hist, place->row)[column].period;
	sort_places(list->at, spare, list->count);
}

/* A key such as time sets rows apart, whatever they cost. */
static void sort_by_own_order(const struct hist *hist, place_vector *list, struct place *spare)
{
	for (size_t index = hist->request.keys->count; index--;) {
		if (!hist->request.keys->at[index]->in_own_order)
			continue;
		vector_each(place, list)
			place->key = hist->rows.at[place->row].level > index
					     ? label_key(hist_label(hist, place->row, index), 0)
					     : 0;
		sort_places(list->at, spare, list->count);
	}
}

static struct row *shown_under(const struct hist *hist, uint32_t row)
{
	return &hist->rows.at[hist->request.flat ? 0 : hist->rows.at[row].key.parent];
}

static void hand_out_to_parents(struct hist *hist, const place_vector *list)
{
	vector_each(row, &hist->rows)
		row->child_count = 0;
	vector_each(place, list) {
		struct row *parent = shown_under(hist, place->row);

		hist->order.at[parent->first_child + parent->child_count++] = place->row;
	}
}

void hist_reorder(struct hist *hist)
{
	AUTO_FREE struct place *spare = must_realloc(NULL, hist->ranked.count + 1, sizeof(*spare));
	AUTO_VECTOR place_vector list = { 0 };

	vector_reserve(&list, hist->ranked.count);
	vector_each(row, &hist->ranked)
		vector_push(&list, { 0, *row });
	if (hist->report->sort_event)
		sort_by_cost(hist, &list, spare, hist->report->sort_event);
	sort_by_own_order(hist, &list, spare);
	hand_out_to_parents(hist, &list);
}

static void give_label(struct hist *hist, uint32_t id)
{
	for (struct row *row = &hist->rows.at[id]; row->level && !row->label.text;
	     row = &hist->rows.at[row->key.parent])
		row->label = hist->request.keys->at[row->level - 1]->label_of(
			hist->report, row->key.id, &hist->labels);
}

/* Labels them, and makes room for them in `order`. Returns a flag for each row. */
static bool *choose_rows(struct hist *hist)
{
	bool *shown = must_calloc(hist->rows.count, sizeof(*shown));
	uint32_t next = 0;

	for (uint32_t id = 1; id < hist->rows.count; id++) {
		shown[id] = (!hist->request.flat ||
			     hist->rows.at[id].level == hist->request.keys->count) &&
			    report_reaches_limit(hist->report, hist_costs(hist, id),
						 hist_wholes(hist, id));
		if (shown[id]) {
			give_label(hist, id);
			shown_under(hist, id)->child_count++;
		}
	}
	vector_each(row, &hist->rows) {
		row->first_child = next;
		next += row->child_count;
	}
	vector_resize(&hist->order, next);
	return shown;
}

static void rank_rows(struct hist *hist)
{
	AUTO_FREE bool *shown = choose_rows(hist);
	AUTO_FREE struct place *spare = must_realloc(NULL, hist->rows.count, sizeof(*spare));
	AUTO_VECTOR place_vector list = { 0 };
	size_t column = report_event_count(hist->report) * (1 + hist->request.inclusive);

	vector_reserve(&list, hist->rows.count);
	list_by_name(hist, &list, spare);
	while (column--)
		sort_by_cost(hist, &list, spare, column);
	vector_reserve(&hist->ranked, hist->order.count);
	vector_each(place, &list)
		if (shown[place->row])
			vector_push(&hist->ranked, place->row);
}

void hist_order(struct hist *hist)
{
	rank_rows(hist);
	hist_reorder(hist);
}
