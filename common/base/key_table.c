#include "common/base/key_table.h"

void key_index_grow(struct key_index *index, size_t count)
{
	size_t size = 16;

	while (size <= 2 * count + 2)
		size *= 2;
	struct key_index grown = { must_calloc(size, sizeof(*grown.slots)), size - 1 };

	for (size_t old = 0; index->slots && old <= index->mask; old++) {
		uint32_t at = index->slots[old].hash;

		if (!index->slots[old].id_plus_one)
			continue;
		while (grown.slots[at & grown.mask].id_plus_one)
			at++;
		grown.slots[at & grown.mask] = index->slots[old];
	}
	free(index->slots);
	*index = grown;
}
