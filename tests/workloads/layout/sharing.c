/* Usage: sharing WAY. Two threads share memory in that way, in step with each other. */
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>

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
static long rounds_begun[2][64] LINE, arrivals LINE;
static sem_t turns[2] LINE;

/* Keeps the CPU, which a busy machine would be slow to give back, and touches no memory. */
static void wait_a_moment(void)
{
	for (int i = 0; i < 5000; i++)
		__asm__ volatile("");
}

/* On a busy machine the two may seldom run at once, so neither gets a round ahead of the other. */
static void begin_round(int self)
{
	long round = BUMP(rounds_begun[self][0]);

	while (PEEK(rounds_begun[!self][0]) <= round)
		wait_a_moment();
}

/* A read is much quicker than the other steps, and one a step would get hardly any samples. */
static void read_often(const long *place)
{
	for (int i = 0; i < 30; i++)
		PEEK(*place);
}

static void lock_and_unlock(pthread_mutex_t *mutex)
{
	while (pthread_mutex_trylock(mutex))
		wait_a_moment();
	pthread_mutex_unlock(mutex);
}

#define WORKER(name, self, type, step)                                                             \
	static void *name(void *argument)                                                          \
	{                                                                                          \
		__typeof__(type) *it __attribute__((unused)) = argument;                           \
                                                                                                   \
		for (int round = 0; round < 800; round++) {                                        \
			begin_round(self);                                                         \
			for (int i = 0; i < 10000; i++)                                            \
				step;                                                              \
		}                                                                                  \
		return NULL;                                                                       \
	}

WORKER(count_hits, 0, struct counters, BUMP(it->hits))
WORKER(count_misses, 1, struct counters, BUMP(it->misses))
WORKER(read_hits, 0, struct counters, read_often(&it->hits))
WORKER(read_misses, 1, struct counters, read_often(&it->misses))
WORKER(count_padded_hits, 0, struct padded, BUMP(it->hits))
WORKER(count_padded_misses, 1, struct padded, BUMP(it->misses))
WORKER(count_sent, 0, struct limited, BUMP(it->sent))
WORKER(count_received, 1, struct limited, BUMP(it->received))
WORKER(count_first, 0, struct slot, BUMP(it->count))
WORKER(count_second, 1, struct slot, BUMP(it->count))
WORKER(lock_first, 0, pthread_mutex_t, lock_and_unlock(it))
WORKER(lock_second, 1, pthread_mutex_t, lock_and_unlock(it))

static void *take_turns(void *unused)
{
	long self = BUMP(arrivals);
	long *own = self ? &counters.hits : &counters.misses;

	for (int round = 0; round < 20; round++) {
		sem_wait(&turns[self]);
		for (int i = 0; i < 3000000; i++)
			BUMP(*own);
		sem_post(&turns[!self]);
	}
	return unused;
}

int main(int argc, char **argv)
{
	const char *way = argc > 1 ? argv[1] : "";
	struct counters *heap = aligned_alloc(64, sizeof(*heap));

	*heap = counters = (struct counters){ 1, 2 };
	sem_init(&turns[0], 0, 1);
	sem_init(&turns[1], 0, 0);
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
