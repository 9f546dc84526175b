/* Usage: uses WAY. Faults on the members of a struct, in that way. */
#include <string.h>

#include "layout/pages.h"

#define APART __attribute__((noinline))

struct item {
	long first;
	long second;
	char text[112];
	long third;
	char more_text[120];
	long fourth;
	long end;
};

struct record {
	long id;
	long count;
	char name[48];
	long rest[8];
};

volatile long turn;

static void use_one(volatile struct item *it)
{
	if (turn++ % 2)
		it->first = 1;
	else
		it->fourth = 2;
}

ACROSS_PAGES(together, struct item, 64, (it->first = 1, it->fourth = 1))
ACROSS_PAGES(either, struct item, 64, use_one(it))
FOR_EACH_PAGE(only_first, struct item, it->first = 1)
FOR_EACH_PAGE(only_fourth, struct item, it->fourth = 1)

APART void count_records(volatile struct record *it, const struct record *end)
{
	for (; it < end; it++)
		it->count++;
}

/* Its name is never waited for, since its line has just been fetched. */
APART void name_records(volatile struct record *it, const struct record *end)
{
	for (; it < end; it++) {
		it->count = 1;
		it->name[0] = 1;
	}
}

#ifdef CLEARS
APART void clear_tail(struct record *it)
{
	memset(&it->count, 0, sizeof(*it) - offsetof(struct record, count));
}
#endif

int main(int argc, char **argv)
{
	struct record *records = (struct record *)fresh_pages();
	const struct record *end = records + PAGES * PAGE / sizeof(*records);
	const char *way = argc > 1 ? argv[1] : "";

	if (!strcmp(way, "together"))
		together(NULL);
	if (!strcmp(way, "either"))
		either(either(NULL));
	if (!strcmp(way, "apart"))
		only_first(only_fourth(NULL));
	if (!strcmp(way, "counts"))
		count_records(records, end);
	if (!strcmp(way, "names"))
		name_records(records, end);
	return 0;
}
