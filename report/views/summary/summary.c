#include "report/views/summary/summary.h"

const char *summary_whole(const struct workspace *workspace, size_t metric)
{
	const struct profile *profile = &workspace->profile;

	if (metric >= metric_time(workspace) && metrics_have_time(workspace))
		return profile_estimates_misses(profile) ? metric_run_name(workspace)
							 : "the sampled latency";
	if (metric < metric_time(workspace) && metric_is_duration(workspace, metric) &&
	    !(profile->catalog.events.at[metric].flags & EVENT_IS_WAITING))
		return metric_run_name(workspace);
	return metric_name(workspace, metric);
}
