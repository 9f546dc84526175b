#include "common/base/nearest_name.h"

#include <ctype.h>

#include "common/base/vector.h"

enum {
	LONGEST_TYPED = 1024 /* a longer name was pasted, and gets no suggestion */
};

static bool is_same_letter(char a, char b)
{
	return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Insertions, deletions, replacements and swaps of neighbours, without regard to case. */
static size_t edit_distance(const char *a, const char *b)
{
	size_t width = strlen(b) + 1;
	AUTO_FREE size_t *rows = must_calloc(3 * width, sizeof(*rows));
	size_t *row = rows;

	for (size_t j = 0; j < width; j++)
		row[j] = j;
	for (size_t i = 1; a[i - 1]; i++) {
		const size_t *last = row, *before_last = rows + (i + 1) % 3 * width;

		row = rows + i % 3 * width;
		row[0] = i;
		for (size_t j = 1; j < width; j++) {
			row[j] = MIN(last[j - 1] + !is_same_letter(a[i - 1], b[j - 1]),
				     MIN(last[j], row[j - 1]) + 1);
			if (i > 1 && j > 1 && is_same_letter(a[i - 1], b[j - 2]) &&
			    is_same_letter(a[i - 2], b[j - 1]))
				row[j] = MIN(row[j], before_last[j - 2] + 1);
		}
	}
	return row[width - 1];
}

void nearest_name_offer(struct nearest_name *nearest, const char *name)
{
	size_t typed = strlen(nearest->typed), length = strlen(name);
	size_t most_edits = nearest->most_edits ?: MAX(2, typed / 2);

	/* The distance takes quadratic time, and is at least the difference in length. */
	if (typed > LONGEST_TYPED || MAX(typed, length) - MIN(typed, length) > most_edits)
		return;
	size_t distance = edit_distance(nearest->typed, name);

	if (distance > most_edits || (nearest->name && distance >= nearest->distance))
		return;
	free(nearest->name);
	nearest->name = must_strdup(name);
	nearest->distance = distance;
}
