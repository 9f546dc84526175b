/*
 * sleeper naps: sleeps three times as long in one place as in another, and prints both times.
 * sleeper spin: two threads compete for one CPU. Prints how long they waited for it.
 * sleeper park: prints a line, and waits until its standard input ends.
 * sleeper leave: starts a thread that waits for ever, and ends 300 ms later.
 */
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>

#include "probe.h"
#include "spin.h"

enum {
	ROUNDS = 4,
	NAP_MS = 100,
};

static long nanoseconds(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * 1000000000 + now.tv_nsec;
}

static long nanoseconds_off_cpu(void)
{
	return nanoseconds(CLOCK_MONOTONIC) - nanoseconds(CLOCK_THREAD_CPUTIME_ID);
}

KEEP long nap(long milliseconds)
{
	long before = nanoseconds_off_cpu();

	usleep(1000 * milliseconds);
	return nanoseconds_off_cpu() - before;
}

KEEP long long_nap(void)
{
	return nap(3 * NAP_MS);
}

KEEP long short_nap(void)
{
	return nap(NAP_MS);
}

KEEP void *take_naps(void *unused)
{
	long in_long = 0, in_short = 0;

	for (int round = 0; round < ROUNDS; round++) {
		in_long += long_nap();
		in_short += short_nap();
	}
	printf("%ld %ld\n", in_long, in_short);
	return unused;
}

KEEP void *compete(void *unused)
{
	volatile long counter = 0;
	long before = nanoseconds_off_cpu();

	spin(300, &counter);
	printf("%ld\n", nanoseconds_off_cpu() - before);
	return unused;
}

KEEP void *park(void *unused)
{
	dprintf(STDOUT_FILENO, "parked\n");
	wait_for_test();
	return unused;
}

KEEP void *wait_for_ever(void *unused)
{
	pause();
	return unused;
}

int main(int argc, char **argv)
{
	const char *mode = argc > 1 ? argv[1] : "";
	pthread_t threads[2];
	cpu_set_t one;

	if (!strcmp(mode, "park"))
		return park(NULL) != NULL;
	if (!strcmp(mode, "leave"))
		return pthread_create(threads, NULL, wait_for_ever, NULL) || nap(300) < 0;
	if (!strcmp(mode, "naps"))
		return pthread_create(threads, NULL, take_naps, NULL) ||
		       pthread_join(threads[0], NULL);
	CPU_ZERO(&one);
	CPU_SET(sched_getcpu(), &one);
	return sched_setaffinity(0, sizeof(one), &one) ||
	       pthread_create(&threads[0], NULL, compete, NULL) ||
	       pthread_create(&threads[1], NULL, compete, NULL) || pthread_join(threads[0], NULL) ||
	       pthread_join(threads[1], NULL);
}
