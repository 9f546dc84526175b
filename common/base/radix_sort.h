/* radix_sort: orders many items by a 64-bit key, several times as fast as comparing them would. */
#pragma once

#include "common/base/vector.h"

struct keyed_index {
	uint64_t key;
	uint32_t index; /* of the item, wherever the caller keeps it */
};

typedef VECTOR(struct keyed_index) keyed_index_vector;

/* Stable, and the least first. `spare` has room for as many. */
void radix_sort(struct keyed_index *items, struct keyed_index *spare, size_t count);

/* The end of the run of equal keys that begins at `first`. */
static inline size_t keyed_run_end(const struct keyed_index *items, size_t first, size_t count)
{
	size_t end = first + 1;

	while (end < count && items[end].key == items[first].key)
		end++;
	return end;
}
