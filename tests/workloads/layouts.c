/* Faults a known number of pages through each of a few members of one awkward struct. */
#include "untouched.h"

typedef union {
	int word;
	char bytes[12];
} cell_t;

struct point {
	short x;
	short y;
};

struct record {
	char kind;
	long key;
	struct {
		struct record *next;
		struct record *prev;
	} run;
	cell_t cell;
	struct point corners[4];
	unsigned dirty : 1;
	unsigned level : 3;
	char text[4000];
	long late;
	char *name;
	int last;
} __attribute__((aligned(PAGE)));

KEEP void set_keys(struct record *records, long count)
{
	for (long i = 0; i < count; i++)
		records[i].key = i; /* the line of key */
}

KEEP void link_and_place(struct record *records, long count, long corner)
{
	for (long i = 0; i < count; i++)
		records[i].run.prev = records;
	for (long i = count; i < 4 * count; i++)
		records[i].corners[corner].y = 1;
}

KEEP int read_word(const cell_t *cell)
{
	return cell->word;
}

KEEP void clear_name(struct record *record)
{
	record->name[0] = 0;
}

int main(int argc, char **argv)
{
	static struct record named;
	volatile long keys = 60, links = 10;

	(void)argv;
	set_keys(untouched_pages(keys), keys);
	link_and_place(untouched_pages(4 * links), links, argc);
	named.name = untouched_pages(1);
	clear_name(&named);
	return read_word(untouched_pages(1));
}
