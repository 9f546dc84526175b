#include "report/profile/usage.h"

#include "common/base/clock.h"
#include "common/base/numbers.h"

bool recording_usage(const struct recording *recording, struct usage *ret)
{
	*ret = (struct usage){ 0 };
	return parse_u64(recording_property(recording, PROPERTY_WALL_TIME), &ret->wall_time) &&
	       parse_u64(recording_property(recording, PROPERTY_USER_TIME), &ret->user_time) &&
	       parse_u64(recording_property(recording, PROPERTY_SYSTEM_TIME), &ret->system_time) &&
	       parse_u64(recording_property(recording, PROPERTY_PEAK_MEMORY), &ret->peak_memory);
}

bool profile_usage(const struct profile *profile, struct usage *ret)
{
	size_t count = profile->recordings.count;
	struct usage own, sum = { 0 };

	vector_each(recording, &profile->recordings) {
		if (!recording_usage(recording, &own) || recording_is_of_a_time_span(recording))
			return false;
		sum.wall_time += own.wall_time;
		sum.user_time += own.user_time;
		sum.system_time += own.system_time;
		sum.peak_memory += own.peak_memory;
	}
	if (count)
		*ret = (struct usage){ sum.wall_time / count, sum.user_time / count,
				       sum.system_time / count, sum.peak_memory / count };
	return count;
}

bool recording_is_of_a_time_span(const struct recording *recording)
{
	return !strcmp(recording_property(recording, PROPERTY_SCOPE), SCOPE_TIME_SPAN);
}

bool recording_is_of_whole_command(const struct recording *recording)
{
	return !*recording_property(recording, PROPERTY_SCOPE);
}

char *usage_format_time(double nanoseconds)
{
	return nanoseconds < 100 * NS_PER_MS ? must_format("%.2f ms", nanoseconds / NS_PER_MS)
					     : must_format("%.3f s", nanoseconds / NS_PER_SECOND);
}

char *usage_describe(struct usage usage)
{
	AUTO_FREE char *wall = usage_format_time((double)usage.wall_time),
		       *cpu = usage_format_time((double)usage_cpu_time(usage)),
		       *memory = format_byte_size(usage.peak_memory);

	return must_format("wall time %s, CPU time %s, peak memory %s", wall, cpu, memory);
}
