/* Usage: sharing WAY. Two threads share memory in that way, until each has seen the other run. */
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "layout/pair.h"

#define LINE __attribute__((aligned(64)))
#define BUMP(place) __atomic_fetch_add(&(place), 1, __ATOMIC_RELAXED)
#define PEEK(place) __atomic_load_n(&(place), __ATOMIC_RELAXED)

struct counters {
	long hits;
	long misses;
} LINE counters;

struct padded {
	long hits;
	long misses LINE;
} padded;

struct limited {
	long sent;
	long received;
	long limit;
} LINE limited = { 0, 0, 100 };

struct slot {
	long count;
	long spare;
} slots[2] LINE;

static pthread_mutex_t lock LINE = PTHREAD_MUTEX_INITIALIZER;
static long beats[2][64] LINE, overlaps LINE, arrivals LINE;

/* On a busy machine the two may seldom run at once, so only the rounds in which they do count. */
static bool goes_on(int self, long *seen)
{
	long now = PEEK(beats[!self][0]);

	BUMP(beats[self][0]);
	if (now != *seen)
		BUMP(overlaps);
	*seen = now;
	return PEEK(overlaps) < 4000;
}

#define WORKER(name, self, type, step)                                                             \
	static void *name(void *argument)                                                          \
	{                                                                                          \
		__typeof__(type) *it __attribute__((unused)) = argument;                           \
                                                                                                   \
		for (long seen = 0; goes_on(self, &seen);)                                         \
			for (int i = 0; i < 10000; i++)                                            \
				step;                                                              \
		return NULL;                                                                       \
	}

WORKER(count_hits, 0, struct counters, BUMP(it->hits))
WORKER(count_misses, 1, struct counters, BUMP(it->misses))
WORKER(read_hits, 0, struct counters, PEEK(it->hits))
WORKER(read_misses, 1, struct counters, PEEK(it->misses))
WORKER(count_padded_hits, 0, struct padded, BUMP(it->hits))
WORKER(count_padded_misses, 1, struct padded, BUMP(it->misses))
WORKER(count_sent, 0, struct limited, BUMP(it->sent))
WORKER(count_received, 1, struct limited, BUMP(it->received))
WORKER(count_first, 0, struct slot, BUMP(it->count))
WORKER(count_second, 1, struct slot, BUMP(it->count))
WORKER(lock_first, 0, pthread_mutex_t, (pthread_mutex_lock(it), pthread_mutex_unlock(it)))
WORKER(lock_second, 1, pthread_mutex_t, (pthread_mutex_lock(it), pthread_mutex_unlock(it)))

static void *take_turns(void *unused)
{
	static pthread_mutex_t turn LINE = PTHREAD_MUTEX_INITIALIZER;
	long *own = BUMP(arrivals) ? &counters.hits : &counters.misses;

	for (int round = 0; round < 20; round++) {
		pthread_mutex_lock(&turn);
		for (int i = 0; i < 3000000; i++)
			BUMP(*own);
		pthread_mutex_unlock(&turn);
		nanosleep(&(struct timespec){ .tv_nsec = 1000000 }, NULL);
	}
	return unused;
}

int main(int argc, char **argv)
{
	const char *way = argc > 1 ? argv[1] : "";
	struct counters *heap = aligned_alloc(64, sizeof(*heap));

	*heap = counters = (struct counters){ 1, 2 };
	if (!strcmp(way, "global"))
		run_pair(count_hits, &counters, count_misses, &counters);
	if (!strcmp(way, "heap"))
		run_pair(count_hits, heap, count_misses, heap);
	if (!strcmp(way, "reading"))
		run_pair(read_hits, &counters, read_misses, &counters);
	if (!strcmp(way, "padded"))
		run_pair(count_padded_hits, &padded, count_padded_misses, &padded);
	if (!strcmp(way, "limited"))
		run_pair(count_sent, &limited, count_received, &limited);
	if (!strcmp(way, "slots"))
		run_pair(count_first, &slots[0], count_second, &slots[1]);
	if (!strcmp(way, "mutex"))
		run_pair(lock_first, &lock, lock_second, &lock);
	if (!strcmp(way, "turns"))
		run_pair(take_turns, NULL, take_turns, NULL);
	free(heap);
	return 0;
}
