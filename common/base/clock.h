/* clock: the time in nanoseconds. */
#pragma once

#include <time.h>

#include "common/base/macros.h"

static inline uint64_t timespec_ns(struct timespec time)
{
	return (uint64_t)time.tv_sec * NS_PER_SECOND + time.tv_nsec;
}

static inline uint64_t clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return timespec_ns(now);
}

/* On the clock that prec's samples carry: the monotonic one, outside any time namespace. */
uint64_t now_ns(void);
