#include "common/base/nearest_name.h"

#include <ctype.h>

#include "common/base/vector.h"

/* Insertions, deletions and replacements, without regard to case. */
static size_t edit_distance(const char *a, const char *b)
{
	size_t length = strlen(b);
	AUTO_FREE size_t *row = must_calloc(length + 1, sizeof(*row));

	for (size_t j = 0; j <= length; j++)
		row[j] = j;
	for (; *a; a++) {
		size_t diagonal = row[0]++;

		for (size_t j = 1; j <= length; j++) {
			bool same = tolower((unsigned char)*a) == tolower((unsigned char)b[j - 1]);
			size_t best = MIN(diagonal + !same, MIN(row[j], row[j - 1]) + 1);

			diagonal = row[j];
			row[j] = best;
		}
	}
	return row[length];
}

void nearest_name_offer(struct nearest_name *nearest, const char *name)
{
	size_t distance = edit_distance(nearest->typed, name);

	if (distance > MAX(2, strlen(nearest->typed) / 2) ||
	    (nearest->name && distance >= nearest->distance))
		return;
	free(nearest->name);
	nearest->name = must_strdup(name);
	nearest->distance = distance;
}
