#include "report/profile/line_set.h"

#include "common/base/radix_sort.h"
#include "report/profile/profile.h"

enum {
	MOST_LINES = 1 << 13,
	/* The estimate tells apart lines that were seen once, twice and more often. */
	MOST_COPIES = 3,
	MOST_ENTRIES = 2 * MOST_COPIES * MOST_LINES,
	/* With fewer, the estimate is not good to a factor of two. */
	LEAST_SEEN_TWICE = 3,
	FEW_SEEN_ONCE = 3,
};

struct line_set {
	uint32_t count;
	uint32_t capacity;
	uint64_t limit;	    /* greater entries are dropped */
	uint64_t entries[]; /* a line's hash in the upper half, and its recording in the lower */
};

static void compact(struct line_set *set)
{
	AUTO_FREE struct keyed_index *sorted =
		must_realloc(NULL, 2 * set->count + 1, sizeof(*sorted));
	size_t count = 0, lines = 0;

	for (size_t i = 0; i < set->count; i++)
		if (set->entries[i] <= set->limit)
			sorted[count++] = (struct keyed_index){ set->entries[i], 0 };
	radix_sort(sorted, sorted + count, count);
	set->count = 0;
	for (size_t first = 0, end; first < count && lines < MOST_LINES; first = end) {
		end = keyed_run_end(sorted, first, count);
		for (size_t i = first; i < MIN(end, first + MOST_COPIES); i++)
			set->entries[set->count++] = sorted[i].key;
		if (++lines == MOST_LINES)
			set->limit = sorted[first].key;
	}
}

static void add_entry(struct line_set **place, uint64_t entry)
{
	struct line_set *set = *place;

	if (set && set->count == MOST_ENTRIES)
		compact(set);
	if (!set || set->count == set->capacity) {
		struct line_set old = set ? *set : (struct line_set){ .limit = UINT64_MAX };

		old.capacity = MIN(MAX(2 * old.capacity, 3), MOST_ENTRIES);
		set = *place = must_realloc(set, 1, sizeof(*set) + old.capacity * sizeof(entry));
		*set = old;
	}
	if (entry <= set->limit)
		set->entries[set->count++] = entry;
}

void line_set_add(struct line_set **set, uint64_t line, uint32_t recording)
{
	add_entry(set, hash_mix(hash_mix(recording, line), 0) << 32 | recording);
}

void line_set_merge(struct line_set **set, const struct line_set *more)
{
	if (!more || !more->count)
		return;
	for (size_t i = 0; i < more->count; i++)
		add_entry(set, more->entries[i]);
	(*set)->limit = MIN((*set)->limit, more->limit);
}

/* How many equal ones they amount to, by the lines that each has. */
static double count_recordings(const struct line_set *set)
{
	KEY_TABLE(struct {
		uint32_t key;
		uint32_t count;
	}) recordings = { 0 };
	double squares = 0;

	for (size_t i = 0; i < set->count; i++)
		key_table_get(&recordings, (uint32_t)set->entries[i])->count++;
	vector_each(recording, &recordings)
		squares += (double)recording->count * recording->count;
	key_table_free(&recordings);
	return (double)set->count * set->count / MAX(squares, 1);
}

/* Chao's estimator: about once² / (2 twice) lines were never seen. Uneven use makes it too low. */
uint64_t line_set_reach(struct line_set *set)
{
	double seen[MOST_COPIES + 1] = { 0 };

	if (!set)
		return 0;
	compact(set);
	for (size_t first = 0, end = 0; first < set->count; first = end) {
		while (end < set->count && set->entries[end] == set->entries[first])
			end++;
		seen[end - first]++;
	}
	bool has_seen_nearly_all = seen[MOST_COPIES] && seen[1] <= FEW_SEEN_ONCE;

	if (seen[2] < LEAST_SEEN_TWICE && !has_seen_nearly_all)
		return 0;
	double lines = seen[1] + seen[2] + seen[3] + seen[1] * (seen[1] - 1) / (2 * (seen[2] + 1));

	lines *= (UINT32_MAX + 1.0) / ((double)(set->limit >> 32) + 1);
	return (uint64_t)(lines / count_recordings(set)) * CACHE_LINE;
}
