/* Usage: apart WAY. Threads or processes fault on the members of a struct, in that way. */
#include <pthread.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "layout/pages.h"

struct far {
	long first;
	char text[200];
	long middle;
	char more_text[200];
	long last;
};

struct outer {
	long before;
	struct far inner;
};

struct padded {
	long first;
	char pad[120];
	long last;
};

struct aligned {
	long first;
	long middle __attribute__((aligned(64)));
	long last __attribute__((aligned(64)));
	long end;
};

struct holes {
	char is_valid;
	long count;
	char unit;
	long time;
	char source;
	long error;
	char quality;
	long limit;
};

FOR_EACH_PAGE(write_first, struct far, it->first = 1)
FOR_EACH_PAGE(write_last, struct far, it->last = 1)
FOR_EACH_PAGE(read_last, struct far, (void)it->last)
FOR_EACH_PAGE(add_to_last, struct far, __atomic_fetch_add(&it->last, 1, __ATOMIC_RELAXED))
FOR_EACH_PAGE(write_inner, struct outer, it->inner.last = 1)
FOR_EACH_PAGE(write_before, struct outer, it->before = 1)
FOR_EACH_PAGE(write_elsewhere, long, *it = 1)
/* The page is there by the time of the second store, which so gets no sample. */
FOR_EACH_PAGE(write_unseen, struct far, (*(volatile char *)((long)it | 1024) = 1, it->last = 1))
/* These are what a new order would gain from. */
ACROSS_PAGES(read_both, struct far, 64, ((void)it->first, (void)it->last))
ACROSS_PAGES(write_padded, struct padded, 64, (it->first = 1, it->last = 1))
ACROSS_PAGES(write_aligned, struct aligned, 64, (it->first = 1, it->end = 1))

__attribute__((noinline)) void write_counts(volatile struct holes *it, long count)
{
	for (; count--; it++)
		it->count = 1;
}

static void *write_array(void *unused)
{
	write_counts((struct holes *)fresh_pages(), PAGES * PAGE / sizeof(struct holes));
	return unused;
}

/* The main thread runs the first two, and another thread the third. */
static const struct way {
	const char *name;
	void *(*steps[3])(void *);
} ways[] = {
	{ "alone", { read_both, write_first } },
	{ "bystander", { read_both, write_first, write_elsewhere } },
	{ "readers", { read_both, NULL, read_last } },
	{ "writers", { read_both, write_first, write_last } },
	{ "processes", { read_both, write_first, write_last } },
	{ "reader", { read_both, NULL, write_last } },
	{ "atomic", { read_both, NULL, add_to_last } },
	{ "unseen", { read_both, NULL, write_unseen } },
	{ "nested", { read_both, NULL, write_inner } },
	{ "around", { read_both, NULL, write_before } },
	{ "reading", { read_both } },
	{ "padded", { write_padded } },
	{ "aligned", { write_aligned } },
	{ "holes", { write_array } },
	{ "slots", { write_array, NULL, write_array } },
};

static void run(const struct way *way)
{
	pthread_t thread;

	for (int i = 0; i < 2 && way->steps[i]; i++)
		way->steps[i](NULL);
	if (!strcmp(way->name, "processes")) {
		if (!fork())
			_exit(way->steps[2](NULL) != NULL);
		wait(NULL);
	} else if (way->steps[2]) {
		pthread_create(&thread, NULL, way->steps[2], NULL);
		pthread_join(thread, NULL);
	}
}

int main(int argc, char **argv)
{
	for (size_t i = 0; argc > 1 && i < sizeof(ways) / sizeof(*ways); i++)
		if (!strcmp(argv[1], ways[i].name))
			run(&ways[i]);
	return 0;
}
