/* Two threads each keep figures in their own element of an array. */
#include "advice/objects.h"
#include "layout/pair.h"

#ifndef ADVISED
struct tally {
	long calls;
	long bytes;
};
#endif

static struct tally tallies[2] __attribute__((aligned(64)));

static void *serve(void *own)
{
	struct tally *tally = own;
	unsigned long state = 1;

	for (long i = 0; i < 20000000; i++) {
		__atomic_fetch_add(&tally->calls, 1, __ATOMIC_RELAXED);
		__atomic_fetch_add(&tally->bytes, random_below(&state, 1500), __ATOMIC_RELAXED);
	}
	return NULL;
}

int main(void)
{
	run_pair(serve, &tallies[0], serve, &tallies[1]);
	printf("%ld\n", tallies[0].bytes + tallies[1].calls);
}
