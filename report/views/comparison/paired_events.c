/* Finds the events that both sides of a comparison have. */
#include "report/views/comparison/comparison.h"

/* perf adds modifiers of its own, as in "cpu-clock:pppH". */
static bool is_same_but_for_modifiers(const char *a, const char *b)
{
	const char *modifiers = "ukhIGHpPSDWeb", *names[] = { a, b };
	size_t lengths[2];

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		const char *colon = strrchr(names[i], ':');

		lengths[i] = colon && !colon[1 + strspn(colon + 1, modifiers)]
				     ? (size_t)(colon - names[i])
				     : strlen(names[i]);
	}
	return lengths[0] == lengths[1] && !memcmp(a, b, lengths[0]);
}

static uint32_t find_event(const struct workspace *base, const struct event *wanted)
{
	const event_vector *events = &base->profile.catalog.events;
	uint32_t found = NO_ID;

	vector_each(event, events)
		if (event->source == wanted->source &&
		    (!strcmp(event->name, wanted->name) ||
		     (found == NO_ID && is_same_but_for_modifiers(event->name, wanted->name) &&
		      !((event->flags ^ wanted->flags) & (EVENT_NO_USER | EVENT_NO_KERNEL)))))
			found = event - events->at;
	return found;
}

static bool has_column(const struct comparison *comparison, uint32_t event)
{
	const struct workspace *workspace = comparison->workspace;

	return event == comparison->order.events.at[0] ||
	       !comparison->request->comparison.by_types ||
	       workspace->profile.catalog.events.at[event].role != ROLE_OTHER;
}

static struct error *pair_events(struct comparison *comparison, bool as_columns)
{
	const struct workspace *workspace = comparison->workspace;
	const event_vector *events = &workspace->profile.catalog.events;
	uint32_t sort_event = comparison->order.events.at[0];

	for (uint32_t id = 0; id < events->count; id++) {
		uint32_t twin = find_event(&comparison->base, &events->at[id]);

		if (id == sort_event && twin == NO_ID)
			return error_new(
				"%s has no event %s (%s) to compare with\n%s; or choose another event with --group-sort-idx",
				comparison->base_name, events->at[id].name,
				event_source_name(events->at[id].source),
				event_is_counted(&events->at[id])
					? "run both under callgrind, with the same options"
					: "record both with the same -e and modifiers, on the same kind of machine");
		if (twin == NO_ID || has_column(comparison, id) != as_columns)
			continue;
		if (id == sort_event)
			comparison->sort_event = comparison->events->count;
		vector_push(&comparison->events[SIDE_BASE], twin);
		vector_push(&comparison->events[SIDE_NEW], id);
		comparison->column_count += as_columns;
	}
	return NULL;
}

/* With loads alone on one side, its stores are in `other`, and the sums would differ. */
static bool pairs_all_time(const struct comparison *comparison)
{
	const struct workspace *sides[SIDES] = { &comparison->base, comparison->workspace };

	for (enum side side = 0; side < SIDES; side++) {
		const struct profile *profile = &sides[side]->profile;
		uint64_t paired = 0;

		vector_each(event, &comparison->events[side])
			paired += profile_counts_as_time(profile, *event)
					  ? profile->totals[*event].time
					  : 0;
		if (!profile_estimates_misses(profile) ||
		    paired != profile_busy(profile, profile->totals).time)
			return false;
	}
	return true;
}

struct error *comparison_pair_events(struct comparison *comparison)
{
	const struct display_settings *display = &comparison->workspace->display;

	comparison->order = measure_of_order(comparison->workspace, comparison->is_about_types);
	TRY(pair_events(comparison, true));
	TRY(pair_events(comparison, false));
	comparison->time_columns = pairs_all_time(comparison) ? 2 : 0;
	comparison->leads_with_time =
		comparison->time_columns && (display->order || !display->picks_event);
	/* The base's events may be in another order. */
	comparison->base.display.sort_event =
		comparison->events[SIDE_BASE].at[comparison->sort_event];
	return NULL;
}

uint32_t comparison_index_of(const struct comparison *comparison, uint32_t event)
{
	for (uint32_t index = 0; index < comparison->events->count; index++)
		if (comparison->events[SIDE_NEW].at[index] == event)
			return index;
	return NO_ID;
}
