/*
 * lineage ROUNDS: spends its time in brief calls, so that ticks land in every prologue and
 * epilogue. Each function has one caller, and is named by the way to it: main() calls a(), which
 * calls a_b().
 */
#include <alloca.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <time.h>

#include "probe.h"

#define USE(pointer) __asm__ volatile("" : : "r"(pointer) : "memory")

static volatile long sink, size = 200;

KEEP void nest_grow_leaf(void)
{
	sink++;
}

KEEP void nest_grow(void)
{
	USE(alloca(size));
	nest_grow_leaf();
	sink++;
}

KEEP void nest_large_leaf(void)
{
	sink += 2;
}

KEEP void nest_large(void)
{
	char room[5000];

	room[0] = room[2500] = 1;
	USE(room);
	nest_large_leaf();
	sink++;
}

/* It has a frame, but no need to save its return address. */
KEEP void nest_roomy(void)
{
	char room[64];

	USE(room);
}

/* The frame is made on one path alone. */
KEEP void nest_shy(long round)
{
	char from[256], to[256];

	if (round & 1)
		return;
	USE(from);
	memcpy(to, from, size);
	USE(to);
}

KEEP void nest(void)
{
	for (long round = 0; round < 200; round++) {
		nest_grow();
		nest_large();
		nest_roomy();
		nest_shy(round);
	}
}

KEEP int sort_compare(const void *a, const void *b)
{
	return *(const int *)a - *(const int *)b;
}

KEEP void sort(void)
{
	int numbers[40];

	for (int i = 0; i < 40; i++)
		numbers[i] = i * 17 % 40;
	qsort(numbers, 40, sizeof(*numbers), sort_compare);
	USE(numbers);
}

KEEP void ask(void)
{
	struct timespec now;

	for (int i = 0; i < 30; i++)
		clock_gettime(CLOCK_MONOTONIC, &now);
}

KEEP void interrupt_handle_spin(void)
{
	for (int i = 0; i < 1000; i++)
		sink++;
}

KEEP void interrupt_handle(int number)
{
	interrupt_handle_spin();
	sink += number;
}

KEEP void interrupt(void)
{
	raise(SIGUSR1);
	sink++;
}

KEEP void thread_step(void)
{
	sink += 3;
}

KEEP void *thread(void *rounds)
{
	for (long i = 0; i < 400 * (long)rounds; i++)
		thread_step();
	return NULL;
}

int main(int argc, char **argv)
{
	long rounds = atol(argv[argc - 1]);
	pthread_t other;

	signal(SIGUSR1, interrupt_handle);
	pthread_create(&other, NULL, thread, (void *)rounds);
	pthread_join(other, NULL);
	while (rounds--) {
		nest();
		sort();
		ask();
		interrupt();
	}
	return 0;
}
