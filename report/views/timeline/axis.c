#include "report/views/timeline/axis.h"

#include "report/workspace/metrics.h"

enum {
	MOST_TICKS = 400,
	/* With more, the page has no room for each row and frame in each tick. */
	FEW_SAMPLES = 25000,
	TICKS_A_LONG_SLICE = 4,
	SAMPLES_A_TICK = 4, /* at least, or a busy thread would be drawn as a comb */
	MOST_PARTS = 100,
};

/* The first and the last moment that was read. */
static struct time_range span_of(const struct workspace *workspace, size_t index)
{
	const struct recording *recording = &workspace->profile.recordings.at[index];
	const struct time_ranges *times = &workspace->inputs.at[index].times;
	struct time_range asked = { times->ranges.count ? UINT64_MAX : 0,
				    times->ranges.count ? 0 : UINT64_MAX };

	vector_each(range, &times->ranges)
		asked = (struct time_range){ MIN(asked.first, range->first),
					     MAX(asked.last, range->last) };
	uint64_t last = MIN(asked.last, recording->last_time);

	return (struct time_range){ MIN(MAX(asked.first, recording->first_time), last), last };
}

static uint64_t shortest_tick(const struct workspace *workspace)
{
	const struct profile *profile = &workspace->profile;
	uint64_t shortest = 1;

	for (size_t event = 0; event < workspace_event_count(workspace); event++)
		if (profile->totals[event].samples && metric_is_duration(workspace, event) &&
		    !(profile->catalog.events.at[event].flags & EVENT_IS_WAITING))
			shortest = MAX(shortest, profile->totals[event].period /
							 profile->totals[event].samples);
	return MIN(shortest, UINT64_MAX / SAMPLES_A_TICK) * SAMPLES_A_TICK;
}

static uint64_t rounded_up(double length)
{
	static const unsigned steps[] = { 100, 125, 150, 200, 250, 300, 400, 500, 600, 750 };
	unsigned longest = steps[ARRAY_SIZE(steps) - 1];
	uint64_t scale = 10;

	while ((double)scale * longest < length)
		scale *= 10;
	size_t step = 0;

	while ((double)scale * steps[step] < length)
		step++;
	return scale * steps[step];
}

struct axis axis_choose(const struct workspace *workspace, uint64_t quantum)
{
	const struct profile *profile = &workspace->profile;
	struct axis axis = { 0 };
	double length = 0;

	for (size_t i = 0; i < profile->recordings.count; i++)
		length += (double)(span_of(workspace, i).last - span_of(workspace, i).first);
	double tick = MAX(length / MOST_TICKS, (double)shortest_tick(workspace));

	/* No clock has run for a century. */
	if (!length || MAX(length, tick) > 0x1p61 || quantum > BIT(60) ||
	    profile->recordings.count > MOST_PARTS)
		return axis;
	axis.tick = rounded_up(tick);
	if (quantum)
		axis.tick = (axis.tick + quantum - 1) / quantum * quantum;
	axis.ticks_a_slice = profile_overall(profile).samples > FEW_SAMPLES &&
					     length / (double)axis.tick > MOST_TICKS / 2.0
				     ? TICKS_A_LONG_SLICE
				     : 1;
	uint64_t slice = axis.tick * axis.ticks_a_slice;

	for (size_t i = 0; i < profile->recordings.count; i++) {
		struct time_range span = span_of(workspace, i);
		uint32_t count = span.last / slice - span.first / slice + 1;

		vector_push(&axis.parts, { span.first / slice * slice, axis.slice_count, count });
		axis.slice_count += count;
	}
	if (axis.slice_count < 2)
		axis.slice_count = 0;
	return axis;
}

uint32_t axis_tick_of(const struct axis *axis, const struct cell_key *cell)
{
	const struct axis_part *part = &axis->parts.at[cell->recording];
	uint64_t tick = (cell->time - MIN(part->start, cell->time)) / axis->tick;

	/* A file that is still being written may have grown. */
	return part->first_slice * axis->ticks_a_slice +
	       MIN(tick, part->slice_count * axis->ticks_a_slice - 1);
}
