#include "report/workspace/metrics.h"

#include "common/base/numbers.h"

bool metrics_have_time(const struct workspace *workspace)
{
	return profile_estimates_misses(&workspace->profile) ||
	       profile_busy(&workspace->profile, workspace->profile.totals).time;
}

size_t metric_count(const struct workspace *workspace)
{
	return metrics_have_time(workspace) || workspace->deepest_name ? metric_miss(workspace) + 1
								       : metric_time(workspace);
}

const char *metric_name(const struct workspace *workspace, size_t metric)
{
	if (metric < metric_time(workspace))
		return workspace->profile.catalog.events.at[metric].name;
	return workspace->deepest_name ?: metric == metric_time(workspace) ? "time" : "miss";
}

static uint64_t deepest_count(const struct workspace *workspace, const struct cost *costs)
{
	uint64_t sum = 0;

	vector_each(event, &workspace->deepest_counts)
		sum += costs[*event].period;
	return sum;
}

uint64_t metric_value(const struct workspace *workspace, size_t metric, const struct cost *costs)
{
	if (metric < metric_time(workspace))
		return costs[metric].period;
	if (workspace->deepest_name)
		return deepest_count(workspace, costs);
	struct cost busy = profile_busy(&workspace->profile, costs);

	return metric == metric_time(workspace) ? busy.time : busy.miss;
}

uint64_t metric_of_cell(const struct workspace *workspace, size_t metric, const struct cell *cell)
{
	if (metric < metric_time(workspace))
		return cell->key.event == metric ? cell->cost.period : 0;
	if (workspace->deepest_name)
		return number_set_has(&workspace->deepest_counts, cell->key.event)
			       ? cell->cost.period
			       : 0;
	if (!profile_counts_as_time(&workspace->profile, cell->key.event))
		return 0;
	return metric == metric_time(workspace) ? cell->cost.time : cell->cost.miss;
}

uint64_t metric_whole(const struct workspace *workspace, size_t metric, const struct cost *totals)
{
	return metric_value(workspace, MIN(metric, metric_time(workspace)), totals);
}

bool metric_is_duration(const struct workspace *workspace, size_t metric)
{
	if (metric >= metric_time(workspace))
		return profile_estimates_misses(&workspace->profile);
	const struct event *event = &workspace->profile.catalog.events.at[metric];

	return event->flags & EVENT_IS_WAITING ||
	       (event->source == SOURCE_TIMER && !workspace->load->tally.by_weight);
}

/* As when a plain recording is read beside one of memory events. */
static bool has_uncounted_time(const struct workspace *workspace)
{
	const struct profile *profile = &workspace->profile;

	for (size_t event = 0; profile->recordings.count > 1 && event < metric_time(workspace);
	     event++)
		if (profile->totals[event].samples && metric_is_duration(workspace, event) &&
		    !(profile->catalog.events.at[event].flags & EVENT_IS_WAITING) &&
		    !profile_counts_as_time(profile, event))
			return profile_estimates_misses(profile);
	return false;
}

const char *metric_run_name(const struct workspace *workspace)
{
	if (workspace->load->tally.times.ranges.count || workspace_drops_threads(workspace))
		return "the selected time";
	if (has_uncounted_time(workspace))
		return "the time with memory events";
	vector_each(event, &workspace->profile.catalog.events)
		if (event->flags & EVENT_IS_WAITING)
			return "the CPU time";
	return "the run";
}

double metric_percent(const struct workspace *workspace, size_t metric, const struct cost *costs)
{
	return percent_of(metric_value(workspace, metric, costs),
			  metric_whole(workspace, metric, workspace->profile.totals));
}

double metric_greatest_percent(const struct workspace *workspace, const struct cost *costs)
{
	double greatest = 0;

	for (size_t metric = metric_count(workspace); metric--;)
		greatest = MAX(greatest, metric_percent(workspace, metric, costs));
	return greatest;
}

double metric_time_percent(const struct workspace *workspace, const struct cost *costs)
{
	return metric_percent(workspace, metric_time(workspace), costs);
}

double metric_miss_percent(const struct workspace *workspace, const struct cost *costs)
{
	return metric_percent(workspace, metric_miss(workspace), costs);
}

double metric_unknown_percent(const struct workspace *workspace, const struct cost *costs)
{
	const struct profile *profile = &workspace->profile;

	return percent_of(profile_busy(profile, costs).unknown,
			  profile_busy(profile, profile->totals).time);
}

uint64_t metric_rank(const struct workspace *workspace, size_t metric, const struct cost *costs)
{
	uint64_t unknown = metric == metric_miss(workspace)
				   ? profile_busy(&workspace->profile, costs).unknown
				   : 0;

	if (unknown && metric_unknown_percent(workspace, costs) < MUCH_UNKNOWN)
		unknown = 0;
	return metric_value(workspace, metric, costs) + unknown;
}

size_t metric_of_run(const struct workspace *workspace)
{
	return metrics_have_time(workspace) ? metric_time(workspace)
					    : workspace->display.sort_event;
}

size_t metric_for_order(const struct workspace *workspace, bool of_types)
{
	const struct display_settings *display = &workspace->display;
	bool picks_event = display->picks_event || workspace->load->tally.by_weight;

	if (metric_count(workspace) == workspace_event_count(workspace))
		return display->sort_event;
	if (display->order == ORDER_BY_TIME)
		return metric_time(workspace);
	if (display->order == ORDER_BY_MISS)
		return metric_miss(workspace);
	if (!of_types || picks_event)
		return display->sort_event;
	/* Or the first row would be whatever the loader missed once. */
	if (profile_estimates_misses(&workspace->profile) &&
	    metric_miss_percent(workspace, workspace->profile.totals) < NEXT_TO_NO_MISSES)
		return metric_time(workspace);
	return metric_miss(workspace);
}

int metric_compare(const struct workspace *workspace, size_t metric, const struct cost *a,
		   const struct cost *b)
{
	int order = COMPARE(metric_rank(workspace, metric, b), metric_rank(workspace, metric, a));

	if (!order && metric > metric_time(workspace))
		return metric_compare(workspace, metric_time(workspace), a, b);
	for (size_t event = 0; !order && event < workspace_event_count(workspace); event++)
		order = COMPARE(b[event].period, a[event].period);
	return order;
}
