/* Usage: patterns WAY. Goes through cells that no layout improves, unless -DCOLD=BYTES adds to
 * them. */
#include "advice/objects.h"

#ifndef COLD
#define COLD 0
#endif

struct cell {
	struct cell *next;
#if COLD
	char cold[COLD];
#endif
	long value;
#ifdef OPEN_END
	union {
		long word;
		char bytes[0];
	} tail;
#endif
};

enum {
	COUNT = (64 << 20) / sizeof(struct cell)
};

APART long by_chase(const struct cell *cell)
{
	long total = 0;

	for (long i = 0; i < 3000000; i++, cell = cell->next)
		total += cell->value;
	return total;
}

APART long by_stream(const volatile struct cell *cells)
{
	long total = 0;

	for (long round = 0; round < 100; round++)
		for (const volatile struct cell *at = cells; at < cells + COUNT; at++)
			total += at->value + !at->next;
	return total;
}

APART long by_random(const struct cell *cells)
{
	unsigned long state = 1;
	long total = 0;

	for (long i = 0; i < 30000000; i++) {
		const struct cell *cell = &cells[random_below(&state, COUNT)];

		total += cell->value + !cell->next;
	}
	return total;
}

/* In a ring, and shuffled. With `on_heap`, each has its own malloc(). */
static struct cell *linked(struct cell *cells, int on_heap)
{
	struct cell **all = zeroed(COUNT * sizeof(*all));
	long *order = shuffled(COUNT);

	for (long i = 0; i < COUNT; i++)
		all[i] = on_heap ? calloc(1, sizeof(**all)) : &cells[i];
	for (long i = 0; i < COUNT; i++)
		all[order[i]]->next = all[order[(i + 1) % COUNT]];
	return all[0];
}

int main(int argc, char **argv)
{
	struct cell *cells = zeroed(COUNT * sizeof(*cells));
	const char *way = argc > 1 ? argv[1] : "";

	if (!strcmp(way, "stream"))
		printf("%ld\n", by_stream(cells));
	else if (!strcmp(way, "random"))
		printf("%ld\n", by_random(cells));
	else
		printf("%ld\n", by_chase(linked(cells, !strcmp(way, "heap"))));
}
