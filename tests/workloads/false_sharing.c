/* Two threads update neighbouring members of one global, so its cache line bounces. */
#include <pthread.h>

#include "scene.h"

struct counters {
	long limit;
	long hits;
	long misses;
} __attribute__((aligned(64))) counters;

enum {
	ROUNDS = STEPS(30000000)
};

KEEP void *count_hits(void *unused)
{
	for (long i = 0; i < ROUNDS; i++)
		__atomic_fetch_add(&counters.hits, 1, __ATOMIC_RELAXED);
	return unused;
}

KEEP void *count_misses(void *unused)
{
	for (long i = 0; i < ROUNDS; i++)
		__atomic_fetch_add(&counters.misses, 1, __ATOMIC_RELAXED);
	return unused;
}

int main(void)
{
	pthread_t a, b;

	pthread_create(&a, NULL, count_hits, NULL);
	pthread_create(&b, NULL, count_misses, NULL);
	pthread_join(a, NULL);
	pthread_join(b, NULL);
	return finish(counters.hits + counters.misses);
}
