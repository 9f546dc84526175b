/* Uses a known amount of CPU time, however busy the machine is. */
#pragma once

#include <time.h>

static inline long thread_milliseconds(void)
{
	struct timespec used;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
	return used.tv_sec * 1000 + used.tv_nsec / 1000000;
}

/* Inlined, so that the time counts for the caller. */
static inline __attribute__((always_inline)) void spin(long milliseconds, volatile long *counter)
{
	for (long end = thread_milliseconds() + milliseconds; thread_milliseconds() < end;)
		for (long i = 0; i < 200000; i++)
			*counter += i;
}
