/* Filters an array of wide rows by three far columns, in half of its time. */
#include "advice/objects.h"

#ifndef ADVISED
struct row {
	int year;
	char title[124];
	int pages;
	char author[124];
	int copies;
	char summary[124];
};
#endif

enum {
	COUNT = 1 << 19
};

APART static long count_wanted(const struct row *rows)
{
	long count = 0;

	for (const struct row *row = rows; row < rows + COUNT; row++)
		count += (AT(row, year) > 2000) & (AT(row, pages) < 300) & !AT(row, copies);
	return count;
}

APART static long other_work(unsigned long state)
{
	for (long i = 0; i < 3000000; i++)
		state ^= state * state >> 7 | i;
	return state & 1;
}

int main(void)
{
	struct row *rows = zeroed(COUNT * sizeof(*rows));
	long total = 0;

	ADD_ARRAYS(rows, COUNT);
	for (long round = 0; round < 100; round++) {
		AT(&rows[round], year) = 2020;
		total += count_wanted(rows) + other_work(round);
	}
	printf("%ld\n", total);
}
