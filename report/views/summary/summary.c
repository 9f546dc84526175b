#include "report/views/summary/summary.h"

const char *summary_whole(const struct workspace *workspace, size_t metric)
{
	const struct profile *profile = &workspace->profile;

	if (metric >= metric_time(workspace) && metrics_have_time(workspace))
		return profile_estimates_misses(profile) ? "the run" : "the sampled latency";
	if (metric < metric_time(workspace) && metric_is_duration(workspace, metric) &&
	    !(profile->catalog.events.at[metric].flags & EVENT_IS_WAITING))
		return "the run";
	return metric_name(workspace, metric);
}
