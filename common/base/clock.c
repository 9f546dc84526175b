#include "common/base/clock.h"

#include <pthread.h>

#include "common/base/files.h"

static uint64_t namespace_offset;

static void read_namespace_offset(void)
{
	AUTO_FREE char *offsets = file_read_text("/proc/self/timens_offsets");
	char *numbers = offsets ? strchr(offsets, ' ') : NULL;

	/* The first line is the monotonic clock's: its name, seconds and nanoseconds. */
	if (numbers) {
		namespace_offset = strtoll(numbers, &numbers, 10) * NS_PER_SECOND;
		namespace_offset += strtoull(numbers, NULL, 10);
	}
}

uint64_t now_ns(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, read_namespace_offset);
	return clock_ns(CLOCK_MONOTONIC) - namespace_offset;
}
