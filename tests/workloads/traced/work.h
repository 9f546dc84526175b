/* What the workloads here share. Each exits 0 only if it saw nothing that it wouldn't see alone. */
#pragma once

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define REQUIRE(condition)                                                                         \
	do {                                                                                       \
		if (!(condition)) {                                                                \
			fprintf(stderr, "line %d: %s (%s)\n", __LINE__, #condition,                \
				strerror(errno));                                                  \
			_exit(1);                                                                  \
		}                                                                                  \
	} while (0)

static inline long milliseconds_on(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static inline void work(long steps)
{
	for (volatile long step = 0; step < steps; step++)
		continue;
}

/* Repeats a statement until this thread has used that much more CPU time. */
#define FOR_CPU_TIME(milliseconds)                                                                 \
	for (long end = milliseconds_on(CLOCK_THREAD_CPUTIME_ID) + (milliseconds);                 \
	     milliseconds_on(CLOCK_THREAD_CPUTIME_ID) < end;)
