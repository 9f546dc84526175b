#include "report/views/comparison/measures.h"

#include "common/base/buffer.h"
#include "common/base/text.h"
#include "report/workspace/counts.h"
#include "report/workspace/metrics.h"

enum {
	/* All of a column that is less of the run than this is still no cost to speak of. */
	LEAST_COLUMN_PERCENT = 5
};

static bool is_wait(const struct event *event)
{
	return event->flags & EVENT_IS_WAITING;
}

static bool is_busy_time(const struct event *event)
{
	return event->source == SOURCE_TIMER && !is_wait(event);
}

static void add_measure(measure_vector *measures, const event_vector *all, u32_vector events)
{
	const struct event *first = &all->at[events.at[0]];
	byte_buffer name = { 0 };
	bool is_first_clock = is_busy_time(first);

	vector_each(earlier, measures)
		is_first_clock &= !is_busy_time(&all->at[earlier->events.at[0]]);
	vector_each(event, &events)
		buffer_printf(&name, "%s%s", name.count ? " + " : "", all->at[*event].name);
	vector_push(measures,
		    { events, buffer_string(&name),
		      .may_be_rare = measures->count && !is_first_clock,
		      .is_exact = event_is_exact(first), .is_counted = event_is_counted(first) });
}

/* The event, with the other memory events of its source if `with_kin`. */
static u32_vector gather(const event_vector *all, uint32_t id, bool with_kin)
{
	u32_vector events = { 0 };

	for (uint32_t other = 0; with_kin && all->at[id].role && other < all->count; other++)
		if (all->at[other].role && all->at[other].source == all->at[id].source)
			vector_push(&events, other);
	if (!events.count)
		vector_push(&events, id);
	return events;
}

/* On its own, a millisecond of waiting would be all of its column. */
static u32_vector with_busy_time(const event_vector *all, uint32_t wait)
{
	uint32_t timer = 0;

	while (timer < all->count && !is_busy_time(&all->at[timer]))
		timer++;
	u32_vector events = timer < all->count ? gather(all, timer, true) : (u32_vector){ 0 };

	vector_push(&events, wait);
	return events;
}

static bool is_weighty_column(const struct workspace *workspace, const u32_vector *kin, uint32_t id)
{
	uint64_t whole = 0;

	vector_each(event, kin)
		whole += workspace->profile.totals[*event].period;
	return workspace->profile.catalog.events.at[id].role != ROLE_OTHER &&
	       percent_of(workspace->profile.totals[id].period, whole) >= LEAST_COLUMN_PERCENT;
}

/* Reads and writes together, and each alone. */
static void add_counted(measure_vector *measures, const struct workspace *workspace, uint32_t id,
			bool about_types)
{
	const event_vector *all = &workspace->profile.catalog.events;
	AUTO_VECTOR u32_vector kin = counts_kin(workspace, id);

	if (!counts_event_is_main(workspace, id, about_types))
		return;
	if (kin.at[0] == id)
		add_measure(measures, all, counts_kin(workspace, id));
	if (kin.count > 1 && is_weighty_column(workspace, &kin, id))
		add_measure(measures, all, gather(all, id, false));
}

measure_vector measures_list(const struct workspace *workspace, bool about_types, bool by_column)
{
	const event_vector *all = &workspace->profile.catalog.events;
	measure_vector measures = { 0 };

	if (workspace->display.picks_event && all->count) {
		add_measure(&measures, all, gather(all, workspace->display.sort_event, false));
		return measures;
	}
	for (uint32_t id = 0; id < all->count; id++) {
		const struct event *event = &all->at[id];

		if (event_is_counted(event)) {
			add_counted(&measures, workspace, id, about_types);
			continue;
		}
		if (is_wait(event)) {
			/* To be preempted is the machine's doing, and not the program's. */
			if (!text_starts_with(event->name, "preempted"))
				add_measure(&measures, all, with_busy_time(all, id));
			continue;
		}
		AUTO_VECTOR u32_vector kin = gather(all, id, true);

		if (kin.at[0] == id)
			add_measure(&measures, all, gather(all, id, true));
		/* Hardware counts far more stores than slow loads, so the sum alone could hide
		 * those. */
		if (kin.count > 1 &&
		    (!is_busy_time(event) || (by_column && is_weighty_column(workspace, &kin, id))))
			add_measure(&measures, all, gather(all, id, false));
	}
	return measures;
}

struct measure measure_of_order(const struct workspace *workspace, bool about_types)
{
	const event_vector *all = &workspace->profile.catalog.events;
	AUTO_VECTOR measure_vector one = { 0 };

	add_measure(&one, all,
		    counts_are_all(workspace) && metric_for_order(workspace, about_types) ==
							 metric_miss(workspace)
			    ? counts_kin(workspace, workspace->deepest_counts.at[0])
			    : gather(all, workspace->display.sort_event, false));
	return one.at[0];
}

void measure_free(struct measure *measure)
{
	vector_free(&measure->events);
	free(measure->name);
}

void measures_free(measure_vector *measures)
{
	vector_each(measure, measures)
		measure_free(measure);
	vector_free(measures);
}

struct cost measure_sum(const struct measure *measure, const struct workspace *workspace,
			const struct cost *costs)
{
	struct cost sum = { 0 };

	vector_each(event, &measure->events) {
		sum.period += costs[*event].period;
		if (measure->is_exact || !is_wait(&workspace->profile.catalog.events.at[*event]))
			sum.samples += costs[*event].samples;
	}
	return sum;
}
