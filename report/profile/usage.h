/* usage: what a recording says of its command as a whole, which is the kernel's account of it. */
#pragma once

#include "report/profile/profile.h"

struct usage {
	uint64_t wall_time; /* in nanoseconds, as the next two */
	uint64_t user_time;
	uint64_t system_time;
	uint64_t peak_memory; /* in bytes */
};

/* False unless a command ran to its end. */
bool recording_usage(const struct recording *recording, struct usage *ret);
/* The mean of the recordings. False unless all have one, and are of their commands. */
bool profile_usage(const struct profile *profile, struct usage *ret);
/* Whether it watched CPUs or running tasks, and any command only told it when to stop. */
bool recording_is_of_a_time_span(const struct recording *recording);
/* Whether it sampled its command alone, from start to end, and through no filter. */
bool recording_is_of_whole_command(const struct recording *recording);
/* Such as "0.503 s" or "1.25 ms". */
RETURNS_NONNULL char *usage_format_time(double nanoseconds);
/* Such as "wall time 0.520 s, CPU time 0.503 s, peak memory 1.5 MiB". */
RETURNS_NONNULL char *usage_describe(struct usage usage);

static inline uint64_t usage_cpu_time(struct usage usage)
{
	return usage.user_time + usage.system_time;
}
