#include "format/prec/number_list.h"

enum {
	SMALL = 1 << 15,
	FEWEST_USES = 4, /* of an entry on average, for the list to pay for itself */
};

bool number_list_make(u64_vector *numbers, u64_vector *list)
{
	size_t longest = MIN(numbers->count / FEWEST_USES, UINT16_MAX);
	AUTO_FREE uint16_t *places = must_calloc(SMALL, sizeof(*places));
	AUTO_VECTOR u64_vector large = { 0 };

	vector_each(number, numbers) {
		if (*number < SMALL)
			places[*number] = true;
		else
			vector_push(&large, *number);
	}
	list->count = 0;
	for (size_t number = 0; number < SMALL; number++) {
		if (!places[number])
			continue;
		places[number] = list->count;
		vector_push(list, number);
	}
	if (list->count + large.count > longest)
		return false;
	vector_sort(&large, compare_u64);
	vector_each(number, &large)
		if (!list->count || *number != vector_last(list))
			vector_push(list, *number);
	vector_each(number, numbers)
		*number = *number < SMALL ? places[*number]
					  : vector_partition_point(entry, list, *entry < *number);
	return true;
}
