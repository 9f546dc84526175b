#include "common/base/radix_sort.h"

void radix_sort(struct keyed_index *items, struct keyed_index *spare, size_t count)
{
	struct keyed_index *from = items, *to = spare;
	uint64_t differing = 0;

	for (size_t i = 1; i < count; i++)
		differing |= items[i].key ^ items[0].key;
	while (differing) {
		unsigned shift = __builtin_ctzll(differing);
		uint32_t starts[UINT8_MAX + 2] = { 0 };
		struct keyed_index *sorted = to;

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
	if (from != items)
		memcpy(items, from, count * sizeof(*items));
}
