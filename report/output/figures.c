#include "report/output/figures.h"

#include "common/base/numbers.h"

#define ALL_FORMATS (BIT(FORMAT_COUNT) - 1)
#define FOR_PEOPLE (BIT(FORMAT_TEXT) | BIT(FORMAT_MARKDOWN) | BIT(FORMAT_HTML))

static long double percent(const struct shares *shares, size_t event)
{
	struct cost part = shares->costs[event], whole = shares->wholes[event];

	return shares->by_hits ? percent_of(part.samples, whole.samples)
			       : percent_of(part.period, whole.period);
}

static bool shows_samples(const struct workspace *workspace, size_t event)
{
	(void)event;
	return workspace->display.format == FORMAT_CSV ||
	       (workspace->display.show_samples && !counts_are_all(workspace));
}

static bool shows_counts(const struct workspace *workspace, size_t event)
{
	(void)event;
	return workspace->display.show_samples && counts_are_all(workspace);
}

static bool shows_periods(const struct workspace *workspace, size_t event)
{
	(void)event;
	return workspace->display.format == FORMAT_CSV || workspace->display.show_periods;
}

static long double samples(const struct shares *shares, size_t event)
{
	return shares->costs[event].samples;
}

static long double period(const struct shares *shares, size_t event)
{
	return shares->costs[event].period;
}

static bool has_latencies(const struct workspace *workspace, size_t event)
{
	return workspace->profile.totals[event].weight;
}

static long double weight(const struct shares *shares, size_t event)
{
	return shares->costs[event].weight;
}

static long double latency(const struct shares *shares, size_t event)
{
	struct cost cost = shares->costs[event];

	return cost.samples ? (double)cost.weight / (double)cost.samples : 0;
}

static bool has_time(const struct workspace *workspace, size_t event)
{
	(void)event;
	return metrics_have_time(workspace);
}

/* Scripts always get it. */
static bool has_unknown_time(const struct workspace *workspace, size_t event)
{
	enum output_format format = workspace->display.format;

	(void)event;
	return profile_estimates_misses(&workspace->profile) &&
	       (format == FORMAT_JSON || format == FORMAT_CSV ||
		metric_unknown_percent(workspace, workspace->profile.totals) >= MUCH_UNKNOWN);
}

/* JSON always begins with the samples and the period, and has sums where the others have means. */
const struct figure figures[] = {
	{ "percent", "Percent", NULL, UNIT_PERCENT, SUM_PERIOD, ALL_FORMATS, .value = percent },
	{ "samples", "Samples", "n", UNIT_COUNT, SUM_SAMPLES, ~BIT(FORMAT_JSON) & ALL_FORMATS,
	  shows_samples, .value = samples },
	{ "count", "Count", "n", UNIT_COUNT, SUM_PERIOD, FOR_PEOPLE, shows_counts,
	  .value = period },
	{ "period", "Period", "period", UNIT_COUNT, SUM_PERIOD, ~BIT(FORMAT_JSON) & ALL_FORMATS,
	  shows_periods, .value = period },
	{ "weight", "Weight", NULL, UNIT_COUNT, SUM_WEIGHT, BIT(FORMAT_JSON), has_latencies,
	  .value = weight },
	{ "latency", "Latency", NULL, UNIT_CYCLES, SUM_WEIGHT, ~BIT(FORMAT_JSON) & ALL_FORMATS,
	  has_latencies, .value = latency },
	{ "time_percent", "Time", "time", UNIT_PERCENT, SUM_TIME, ALL_FORMATS, has_time,
	  .overall = metric_time_percent },
	{ "miss_percent", "Miss", "miss", UNIT_PERCENT, SUM_MISS, ALL_FORMATS, has_time,
	  .overall = metric_miss_percent },
	{ "unknown_percent", "Unknown", "unknown", UNIT_PERCENT, SUM_UNKNOWN, ALL_FORMATS,
	  has_unknown_time, .overall = metric_unknown_percent },
	{ 0 },
};

bool figure_is_present(const struct figure *figure, const struct workspace *workspace, size_t event)
{
	return figure->formats & BIT(workspace->display.format) &&
	       (!figure->is_present || figure->is_present(workspace, event));
}

bool figure_has_columns(const struct figure *figure, const struct workspace *workspace)
{
	/* With no events at all, JSON still has its empty arrays. */
	for (size_t event = 0; event < MAX(workspace_event_count(workspace), 1); event++)
		if (figure_is_present(figure, workspace, event))
			return true;
	return false;
}

long double figure_value(const struct figure *figure, const struct workspace *workspace,
			 const struct shares *shares, size_t event)
{
	return figure->overall ? figure->overall(workspace, shares->costs)
			       : figure->value(shares, event);
}

int figure_decimals(const struct figure *figure)
{
	return figure->unit == UNIT_PERCENT ? 2 : 0;
}

size_t figure_digits(const struct figure *figure, const struct workspace *workspace, size_t event)
{
	if (figure->unit != UNIT_COUNT)
		return 0;
	return snprintf(NULL, 0, "%.0Lf",
			figure->value(&SHARES(workspace->profile.totals, NULL), event));
}

char *reach_text(uint64_t reach)
{
	return reach ? format_byte_size(reach) : must_strdup("");
}

static bool shows_all_events(const struct workspace *workspace)
{
	return !workspace->deepest_name || !(FOR_PEOPLE & BIT(workspace->display.format));
}

bool event_has_columns(const struct workspace *workspace, size_t event, bool about_types)
{
	return shows_all_events(workspace) || counts_event_is_main(workspace, event, about_types);
}

size_t event_count(const struct workspace *workspace, const u32_vector *events)
{
	size_t count = 0;

	each_event(event, workspace, events)
		count++;
	return count;
}

bool shown_event_at(const struct workspace *workspace, const u32_vector *events, size_t place,
		    size_t *ret)
{
	if (events || shows_all_events(workspace)) {
		*ret = events && place < events->count ? events->at[place] : place;
		return place < (events ? events->count : workspace_event_count(workspace));
	}
	for (*ret = 0; *ret < workspace_event_count(workspace); ++*ret)
		if (event_has_columns(workspace, *ret, false) && !place--)
			return true;
	return false;
}
