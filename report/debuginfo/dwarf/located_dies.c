/* Finds DIEs by address. */
#include "report/debuginfo/dwarf/dwarf_state.h"

/* Of those that start together, the first in the file comes last, and so is the one found. */
static int compare_located(const void *left, const void *right)
{
	const struct located_die *a = left, *b = right;

	return COMPARE(a->start, b->start)
		       ?: COMPARE(dwarf_dieoffset((Dwarf_Die *)&b->die),
				  dwarf_dieoffset((Dwarf_Die *)&a->die));
}

/* Units are read one by one, so each time only the new entries are sorted, and merged in. */
static void sort_new_entries(struct located_dies *dies)
{
	size_t old = dies->sorted_count, fresh = dies->count - old;
	AUTO_FREE struct located_die *added = must_copy(dies->at + old, fresh * sizeof(*added));

	qsort(added, fresh, sizeof(*added), compare_located);
	while (fresh) {
		bool take_old = old && compare_located(&dies->at[old - 1], &added[fresh - 1]) > 0;
		size_t out = old + fresh - 1;

		dies->at[out] = take_old ? dies->at[--old] : added[--fresh];
	}
	dies->sorted_count = dies->count;
}

uint32_t located_dies_find(struct located_dies *dies, uint64_t address)
{
	if (dies->sorted_count < dies->count)
		sort_new_entries(dies);
	return vector_partition_point(die, dies, die->start <= address) - 1;
}

const struct located_die *located_dies_covering(struct located_dies *dies, uint64_t address)
{
	uint32_t at = located_dies_find(dies, address);

	return at != NO_ID && address < dies->at[at].end ? &dies->at[at] : NULL;
}
