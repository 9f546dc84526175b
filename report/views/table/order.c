/*
 * Puts a hist's rows in order. Comparing whole rows is slow, and most rows of a large table tie, so
 * all are sorted by name first, and then stably by each figure, the least significant first.
 */
#include <endian.h>

#include "common/base/radix_sort.h"
#include "report/views/table/hist.h"

enum {
	FEW_ROWS = 24 /* for which comparing is quicker than counting */
};

static int compare_labels(const void *left, const void *right, void *context)
{
	const struct row *rows = context;

	return label_compare(&rows[((const struct keyed_index *)left)->index].label,
			     &rows[((const struct keyed_index *)right)->index].label);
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
static void sort_by_label(const struct hist *hist, struct keyed_index *places,
			  struct keyed_index *spare, size_t count, size_t step)
{
	bool text_has_ended = step > 1 && !(uint8_t)places[0].key;

	if (count <= FEW_ROWS || text_has_ended) {
		qsort_r(places, count, sizeof(*places), compare_labels, hist->rows.at);
		return;
	}
	for (size_t i = 0; i < count; i++)
		places[i].key = label_key(&hist->rows.at[places[i].index].label, step);
	radix_sort(places, spare, count);
	for (size_t first = 0, end; first < count; first = end) {
		end = keyed_run_end(places, first, count);
		if (end - first > 1)
			sort_by_label(hist, places + first, spare, end - first, step + 1);
	}
}

/* Rows with equal labels share a rank, so that their order, which is chance, decides nothing. */
static void give_ranks(const struct hist *hist, const keyed_index_vector *list, size_t first,
		       size_t end, uint32_t *ranks)
{
	for (size_t i = first, rank = first; i < end; i++) {
		if (compare_labels(&list->at[rank], &list->at[i], hist->rows.at))
			rank = i;
		ranks[list->at[i].index] = rank;
	}
}

/* Lists the rows that have labels: level by level, and each level by its labels from the top. */
static void list_by_name(const struct hist *hist, keyed_index_vector *list,
			 struct keyed_index *spare)
{
	AUTO_FREE uint32_t *ranks = must_calloc(hist->rows.count, sizeof(*ranks));

	for (uint32_t level = 1; level <= hist->request.keys->count; level++) {
		size_t start = list->count;

		vector_each(row, &hist->rows)
			if (row->level == level && row->label.text)
				vector_push(list, { ranks[row->key.parent], row - hist->rows.at });
		radix_sort(list->at + start, spare, list->count - start);
		for (size_t first = start, end; first < list->count; first = end) {
			end = keyed_run_end(list->at, first, list->count);
			sort_by_label(hist, list->at + first, spare, end - first, 0);
			if (level < hist->request.keys->count)
				give_ranks(hist, list, first, end, ranks);
		}
	}
}

/* `column` counts on from the events into their self costs. */
static void sort_by_cost(const struct hist *hist, keyed_index_vector *list,
			 struct keyed_index *spare, size_t column)
{
	vector_each(place, list)
		place->key = ~hist_costs(hist, place->index)[column].period;
	radix_sort(list->at, spare, list->count);
}

static void sort_by_metric(const struct hist *hist, keyed_index_vector *list,
			   struct keyed_index *spare, size_t metric)
{
	vector_each(place, list)
		place->key = ~metric_rank(hist->workspace, metric, hist_costs(hist, place->index));
	radix_sort(list->at, spare, list->count);
}

/* A key such as time sets rows apart, whatever they cost. */
static void sort_by_own_order(const struct hist *hist, keyed_index_vector *list,
			      struct keyed_index *spare)
{
	for (size_t index = hist->request.keys->count; index--;) {
		if (!hist->request.keys->at[index]->in_own_order)
			continue;
		vector_each(place, list)
			place->key = hist->rows.at[place->index].level > index
					     ? label_key(hist_label(hist, place->index, index), 0)
					     : 0;
		radix_sort(list->at, spare, list->count);
	}
}

static struct row *shown_under(const struct hist *hist, uint32_t row)
{
	return &hist->rows.at[hist->request.flat ? 0 : hist->rows.at[row].key.parent];
}

static void hand_out_to_parents(struct hist *hist, const keyed_index_vector *list)
{
	vector_each(row, &hist->rows)
		row->child_count = 0;
	vector_each(place, list) {
		struct row *parent = shown_under(hist, place->index);

		hist->order.at[parent->first_child + parent->child_count++] = place->index;
	}
}

void hist_reorder(struct hist *hist)
{
	AUTO_FREE struct keyed_index *spare =
		must_realloc(NULL, hist->ranked.count + 1, sizeof(*spare));
	AUTO_VECTOR keyed_index_vector list = { 0 };

	vector_reserve(&list, hist->ranked.count);
	vector_each(row, &hist->ranked)
		vector_push(&list, { 0, *row });
	if (hist_metric(hist) == metric_miss(hist->workspace))
		sort_by_metric(hist, &list, spare, metric_time(hist->workspace));
	if (hist_metric(hist))
		sort_by_metric(hist, &list, spare, hist_metric(hist));
	sort_by_own_order(hist, &list, spare);
	hand_out_to_parents(hist, &list);
}

static void give_label(struct hist *hist, uint32_t id)
{
	for (struct row *row = &hist->rows.at[id]; row->level && !row->label.text;
	     row = &hist->rows.at[row->key.parent])
		row->label = hist->request.keys->at[row->level - 1]->label_of(
			hist->workspace, row->key.id, &hist->labels);
}

/* Labels them, and makes room for them in `order`. Returns a flag for each row. */
static bool *choose_rows(struct hist *hist)
{
	bool *shown = must_calloc(hist->rows.count, sizeof(*shown));
	uint32_t next = 0;

	for (uint32_t id = 1; id < hist->rows.count; id++) {
		shown[id] = (!hist->request.flat ||
			     hist->rows.at[id].level == hist->request.keys->count) &&
			    workspace_reaches_limit(hist->workspace, hist_costs(hist, id),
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
	AUTO_FREE struct keyed_index *spare = must_realloc(NULL, hist->rows.count, sizeof(*spare));
	AUTO_VECTOR keyed_index_vector list = { 0 };
	size_t column = workspace_event_count(hist->workspace) * (1 + hist->request.inclusive);

	vector_reserve(&list, hist->rows.count);
	list_by_name(hist, &list, spare);
	while (column--)
		sort_by_cost(hist, &list, spare, column);
	vector_reserve(&hist->ranked, hist->order.count);
	vector_each(place, &list)
		if (shown[place->index])
			vector_push(&hist->ranked, place->index);
}

void hist_order(struct hist *hist)
{
	rank_rows(hist);
	hist_reorder(hist);
}
