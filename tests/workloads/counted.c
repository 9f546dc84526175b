/*
 * Accesses whose numbers are known exactly, for callgrind. The table is larger than the caches that
 * the tests simulate, so each pass misses once for each item. The macros make other builds.
 */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define APART __attribute__((noinline))

enum {
	CALLS = 1000,
	DEPTH = 10
};

struct item {
	long key;
	long spare;
	long visits;
	char rest[40];
};

struct tally {
	long sum;
	long (*step)(long);
	size_t (*measure)(const char *);
};

#ifndef ITEMS
#define ITEMS 4096
#endif
#ifndef WANTED
#define WANTED key
#endif
#ifndef LOOK_UP
#define LOOK_UP look_up
#endif
#ifdef SHIFTED
#line 500
#endif

/* For each item: reads key, and writes sum. */
APART void LOOK_UP(const volatile struct item *items, volatile struct tally *tally)
{
	for (int i = 0; i < ITEMS; i++)
		tally->sum = items[i].WANTED;
}

/* For each item: reads and writes visits, in one instruction. */
APART void *visit(void *table)
{
	for (struct item *item = table; item < (struct item *)table + ITEMS; item++)
		__asm__ volatile("incq %0" : "+m"(item->visits));
	return NULL;
}

/* Reads spare once at each depth. */
APART long descend(const volatile struct item *item, int depth)
{
	if (!depth)
		return 0;
	long below = descend(item + 1, depth - 1);

	return below * below + item->spare;
}

APART long twice(long number)
{
	return 2 * number;
}

/* valgrind prefers this name, as the shorter, and prep the global one. */
static long by2(long) __attribute__((alias("twice"), used));

/* Each call reads its pointer, and writes to the stack. Without PIE, `measure` is a PLT stub. */
APART long call_through(const struct tally *tally, const char *text)
{
	long sum = 0;

	for (int i = 0; i < CALLS; i++)
		sum += tally->step(i) + (long)tally->measure(text);
	return sum;
}

int main(int argc, char **argv)
{
	struct item *items = aligned_alloc(64, ITEMS * sizeof(*items));
	struct tally tally = { 0, twice, strlen };
	pthread_t thread;

	memset(items, 0, ITEMS * sizeof(*items));
	for (int pass = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 2; pass; pass--)
		LOOK_UP(items, &tally);
	pthread_create(&thread, NULL, visit, items);
	pthread_join(thread, NULL);
	long sum = descend(items, DEPTH) + call_through(&tally, "text");

	free(items);
	return !sum;
}
