#include "report/profile/profile.h"

#include <time.h>

#include "report/profile/data_source.h"

void cells_merge(cell_table *cells, struct cell *cell)
{
	struct cell *sum = key_table_get(cells, cell->key);

	cost_add(&sum->cost, cell->cost);
	if (!sum->lines)
		sum->lines = TAKE(cell->lines);
	line_set_merge(&sum->lines, cell->lines);
	free(TAKE(cell->lines));
}

void cells_free(cell_table *cells)
{
	vector_each(cell, cells)
		free(cell->lines);
	key_table_free(cells);
}

void profile_free(struct profile *profile)
{
	vector_each(recording, &profile->recordings) {
		vector_free(&recording->properties);
		free(recording->damage);
	}
	vector_free(&profile->recordings);
	vector_each(pack, &profile->packs)
		vector_free(&pack->payload);
	vector_free(&profile->packs);
	vector_each(excerpt, &profile->excerpts)
		vector_free(&excerpt->payload);
	vector_free(&profile->excerpts);
	cells_free(&profile->cells);
	catalog_free(&profile->catalog);
}

void profile_add_to_totals(struct profile *profile, const struct cell *cell)
{
	cost_add(&profile->totals[cell->key.event], cell->cost);
	profile->cut_stacks += cell->key.flags & SITE_STACK_CUT ? cell->cost.samples : 0;
}

bool profile_estimates_misses(const struct profile *profile)
{
	vector_each(event, &profile->catalog.events)
		if (event->role == ROLE_OTHER && !event_is_counted(event))
			return true;
	return false;
}

bool profile_counts_as_time(const struct profile *profile, size_t event)
{
	const struct event *own = &profile->catalog.events.at[event];

	/* Merged recordings may have both kinds, whose units differ. */
	if (event_has_levels(own))
		return !profile_estimates_misses(profile);
	return own->source == SOURCE_TIMER && own->role != ROLE_PLAIN;
}

struct cost profile_busy(const struct profile *profile, const struct cost *costs)
{
	struct cost sum = { 0 };

	for (size_t event = 0; event < profile->catalog.events.count; event++)
		if (profile_counts_as_time(profile, event))
			cost_add(&sum, costs[event]);
	return sum;
}

uint64_t profile_samples(const struct profile *profile, const struct cost *costs)
{
	uint64_t samples = 0;

	for (size_t event = 0; event < profile->catalog.events.count; event++)
		samples += costs[event].samples;
	return samples;
}

bool profile_is_complete(const struct profile *profile)
{
	vector_each(recording, &profile->recordings)
		if (recording->damage)
			return false;
	return true;
}

struct recording profile_overall(const struct profile *profile)
{
	struct recording all = { .first_time = UINT64_MAX };

	vector_each(recording, &profile->recordings) {
		all.samples += recording->samples;
		all.lost += recording->lost;
		all.throttles += recording->throttles;
		all.dropped += recording->dropped;
		all.command_time += recording->command_time;
		all.sampled_time += recording->sampled_time;
		all.first_time = MIN(all.first_time, recording->first_time);
		all.last_time = MAX(all.last_time, recording->last_time);
	}
	return all;
}

const char *recording_property(const struct recording *recording, const char *name)
{
	return property_find(&recording->properties, name) ?: "";
}

uint64_t recording_start(const struct recording *recording)
{
	struct tm started = { 0 };

	return strptime(recording_property(recording, "started"), "%FT%TZ", &started)
		       ? timegm(&started)
		       : 0;
}
