#include "report/views/comparison/totals.h"

#include <math.h>

#include "common/base/numbers.h"
#include "format/callgrind/callgrind_file.h"
#include "report/profile/usage.h"
#include "report/views/comparison/comparison.h"
#include "report/workspace/counts.h"

#define MOST_SHIFT 30
/* With one run a side nothing tells noise from change, so this much is taken for noise. */
#define USUAL_NOISE 0.05

double yardstick_measure(const struct yardstick *yardstick, enum side side,
			 const struct profile *profile, const struct cell *cell)
{
	bool is_time = yardstick->takes_time && profile_counts_as_time(profile, cell->key.event);

	return yardstick->weights[side][cell->key.event] *
	       (double)(is_time ? cell->cost.time : cell->cost.period);
}

/* False if the base lacks the event. */
static bool weigh_event(const struct comparison *comparison, struct yardstick *yardstick,
			uint32_t event, uint8_t weight)
{
	uint32_t index = comparison_index_of(comparison, event);

	for (enum side side = 0; side < SIDES && index != NO_ID; side++)
		yardstick->weights[side][comparison->events[side].at[index]] = weight;
	return index != NO_ID;
}

/* Its name is NULL if the base lacks one of the events. */
static struct total total_of_measure(const struct comparison *comparison,
				     const struct measure *measure)
{
	const struct workspace *workspace = comparison->workspace;
	const struct event *events = workspace->profile.catalog.events.at;
	struct total total = { .is_watched = true, .is_of_cells = true };
	bool is_paired = true;

	total.unit = total.yardstick.unit = metric_is_duration(workspace, measure->events.at[0])
						    ? TOTAL_NANOSECONDS
						    : TOTAL_COUNT;
	total.yardstick.takes_time = comparison->time_columns && measure->events.count > 1;
	vector_each(event, &measure->events) {
		is_paired &= weigh_event(comparison, &total.yardstick, *event, 1);
		total.covers_waits |= events[*event].flags & EVENT_IS_WAITING;
	}
	total.name = is_paired ? must_strdup(measure->name) : NULL;
	return total;
}

/* The whole run; and if waits were recorded, the run with those. */
static void add_sampled(struct comparison *comparison)
{
	AUTO(measures_free)
	measure_vector measures = measures_list(comparison->workspace, false, false);

	vector_each(measure, &measures) {
		struct total total = total_of_measure(comparison, measure);

		if (total.name && (!comparison->totals.count || total.covers_waits))
			vector_push(&comparison->totals, total);
		else
			free(total.name);
	}
	if (!comparison->totals.count)
		vector_push(&comparison->totals, total_of_measure(comparison, &comparison->order));
}

/* KCachegrind's estimate. Without it, a layout that only misses more would pass for no slower. */
static void add_estimated_cycles(struct comparison *comparison)
{
	static const struct {
		const char *name;
		uint8_t cycles;
	} prices[] = { { "Ir", 1 },	{ "Bcm", 10 },	{ "Bim", 10 },	 { "I1mr", 10 },
		       { "D1mr", 10 },	{ "D1mw", 10 }, { "ILmr", 100 }, { "DLmr", 100 },
		       { "DLmw", 100 }, { "Ge", 20 } };
	const event_vector *events = &comparison->workspace->profile.catalog.events;
	struct total total = { .unit = TOTAL_COUNT,
			       .is_watched = true,
			       .is_of_cells = true,
			       .yardstick.unit = TOTAL_COUNT };
	size_t priced = 0;

	for (size_t i = 0; i < ARRAY_SIZE(prices); i++)
		for (uint32_t id = 0; id < events->count; id++)
			if (!strcmp(events->at[id].name, prices[i].name))
				priced += weigh_event(comparison, &total.yardstick, id,
						      prices[i].cycles);
	if (priced < 2 || comparison_differs_in(comparison, PROPERTY_D1_CACHE) ||
	    comparison_differs_in(comparison, PROPERTY_LL_CACHE))
		return;
	total.name = must_strdup("estimated cycles");
	vector_push(&comparison->totals, total);
}

static void add_up_cells(struct comparison *comparison, enum side side)
{
	struct workspace *workspace = comparison_side(comparison, side);
	AUTO(paths_forget) struct paths paths = workspace_paths(workspace, false);
	const u32_vector *run_of = &comparison->runs.of_recording[side];

	vector_each(cell, &workspace->profile.cells) {
		if (!workspace_counts(workspace, &paths, cell))
			continue;
		vector_each(total, &comparison->totals)
			total->values[side].at[run_of->at[cell->key.recording]] +=
				yardstick_measure(&total->yardstick, side, &workspace->profile,
						  cell);
	}
}

static bool compares_all_samples(const struct workspace *workspace)
{
	const struct tally_request *tally = &workspace->load->tally;

	return !workspace->display.picks_event && !filter_details(workspace->filter) &&
	       !tally->cpus.count && !tally->times.ranges.count;
}

/* The kernel's account lacks the children that nobody waited for, which samples show. */
static bool usage_covers_samples(struct comparison *comparison, enum side side)
{
	const struct total *sampled = comparison->totals.at;
	const struct profile *profile = &comparison_side(comparison, side)->profile;
	double unaccounted = 0;

	for (size_t id = 0; id < profile->recordings.count; id++) {
		struct usage usage;

		if (!recording_usage(&profile->recordings.at[id], &usage) ||
		    !recording_is_of_whole_command(&profile->recordings.at[id]))
			return false;
		unaccounted +=
			sampled->values[side].at[comparison->runs.of_recording[side].at[id]] -
			1.25 * (double)usage_cpu_time(usage) - 5 * NS_PER_MS;
	}
	return sampled->unit != TOTAL_NANOSECONDS || sampled->covers_waits || unaccounted <= 0;
}

static void replace_with_usage(struct comparison *comparison)
{
	AUTO(totals_free) total_vector sampled = comparison->totals;
	struct total own[] = {
		{ must_strdup("CPU time"), TOTAL_NANOSECONDS, true,
		  .yardstick = sampled.at->yardstick },
		{ must_strdup("wall time"), TOTAL_NANOSECONDS, true, .covers_waits = true,
		  .yardstick = vector_last(&sampled).yardstick },
		{ must_strdup("peak memory"), .unit = TOTAL_BYTES },
	};

	comparison->totals = (total_vector){ 0 };
	for (size_t i = 0; i < ARRAY_SIZE(own); i++)
		runs_zero_values(&comparison->runs,
				 vector_push(&comparison->totals, own[i])->values);
	for (enum side side = 0; side < SIDES; side++) {
		const struct profile *profile = &comparison_side(comparison, side)->profile;

		for (size_t id = 0; id < profile->recordings.count; id++) {
			size_t run = comparison->runs.of_recording[side].at[id];
			struct usage usage;

			recording_usage(&profile->recordings.at[id], &usage);
			uint64_t figures[] = { usage_cpu_time(usage), usage.wall_time,
					       usage.peak_memory };

			for (size_t i = 0; i < ARRAY_SIZE(figures); i++)
				comparison->totals.at[i].values[side].at[run] = (double)figures[i];
		}
	}
}

/* Noise and slowdowns both multiply a run's cost, so the logarithms are compared. */
static void find_shift(struct total *total, const struct runs *runs)
{
	double_vector logarithms[SIDES];

	runs_zero_values(runs, logarithms);
	for (enum side side = 0; side < SIDES; side++) {
		for (size_t run = 0; run < runs->count[side]; run++) {
			double value = total->values[side].at[run];

			total->has_empty_run |= !value;
			total->typical[side] += value / (double)runs->count[side];
			logarithms[side].at[run] = value ? log(value) : 0;
		}
	}
	for (enum side side = 0; side < SIDES && !total->has_empty_run; side++)
		if (runs->count[side] > 1)
			total->typical[side] = exp(trimmed_mean(&logarithms[side]));
	if (!total->has_empty_run)
		total->shift = shift_between(logarithms, runs->are_paired);
	else if (total->typical[SIDE_BASE])
		total->shift.estimate = log(total->typical[SIDE_NEW] / total->typical[SIDE_BASE]);
	else
		total->shift.estimate = NAN;
	runs_free_values(logarithms);
}

void totals_find(struct comparison *comparison)
{
	const struct workspace *workspace = comparison->workspace;

	add_sampled(comparison);
	if (counts_are_all(workspace) && !workspace->display.picks_event)
		add_estimated_cycles(comparison);
	vector_each(total, &comparison->totals)
		runs_zero_values(&comparison->runs, total->values);
	for (enum side side = 0; side < SIDES; side++)
		add_up_cells(comparison, side);
	if (compares_all_samples(workspace) && usage_covers_samples(comparison, SIDE_BASE) &&
	    usage_covers_samples(comparison, SIDE_NEW))
		replace_with_usage(comparison);
	vector_each(total, &comparison->totals)
		find_shift(total, &comparison->runs);
}

void totals_free(total_vector *totals)
{
	vector_each(total, totals) {
		free(total->name);
		runs_free_values(total->values);
	}
	vector_free(totals);
}

double total_noise(const struct comparison *comparison, const struct total *total)
{
	if (total->shift.freedom)
		return shift_margin(total->shift, CHANCE_BELOW_INTERVAL);
	return counts_are_all(comparison->workspace) ? 0 : log1p(USUAL_NOISE);
}

int total_direction(const struct comparison *comparison, const struct total *total)
{
	if (isnan(total->shift.estimate))
		return total->typical[SIDE_NEW] > 0;
	return fabs(total->shift.estimate) > total_noise(comparison, total)
		       ? COMPARE(total->shift.estimate, 0)
		       : 0;
}

const struct total *totals_leading(const struct comparison *comparison)
{
	vector_each(total, &comparison->totals)
		if (total->is_watched && total_direction(comparison, total) > 0)
			return total;
	return comparison->totals.at;
}

bool total_grew_unseen(const struct comparison *comparison, const struct total *total)
{
	const struct total *busy = comparison->totals.at;

	return total->covers_waits && busy->shift.estimate < total->shift.estimate / 2 &&
	       !memcmp(busy->yardstick.weights, total->yardstick.weights,
		       sizeof(busy->yardstick.weights));
}

double percent_of_shift(double shift)
{
	/* Two runs that differ much can have an interval that no number holds. */
	return 100 * expm1(shift > MOST_SHIFT ? MOST_SHIFT : shift);
}

char *total_format(double value, enum total_unit unit)
{
	if (unit == TOTAL_NANOSECONDS)
		return usage_format_time(value);
	return unit == TOTAL_BYTES ? format_byte_size(MIN(value + 0.5, 0x1p63))
				   : must_format("%.0f", value);
}

char *total_describe(const struct total *total)
{
	AUTO_FREE char *before = total_format(total->typical[SIDE_BASE], total->unit),
		       *after = total_format(total->typical[SIDE_NEW], total->unit);
	double estimate = total->shift.estimate,
	       margin = shift_margin(total->shift, CHANCE_BELOW_INTERVAL);
	byte_buffer text = { 0 };

	buffer_printf(&text, "%s ", total->name);
	if (!isnan(estimate))
		buffer_printf(&text, "%+.2f%% ", percent_of_shift(estimate));
	buffer_printf(&text, "(%s, was %s", after, before);
	if (total->shift.freedom)
		buffer_printf(&text, "; 95%% interval %+.1f%% to %+.1f%%",
			      percent_of_shift(estimate - margin),
			      percent_of_shift(estimate + margin));
	buffer_printf(&text, ")");
	return buffer_string(&text);
}
