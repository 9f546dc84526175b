#include "common/model/batch_extract.h"

/*
 * For each row of the dictionary: first whether it is needed, and then its number in the batch.
 * NO_ID wraps round to a spare entry at the front, which saves a test for each optional field.
 */
struct renumbering {
	uint32_t *sites, *mappings, *tasks, *frames, *locations, *functions, *binaries;
};

#define ENTRY(numbers, row) (numbers)[(uint32_t)((row) + 1)]

static void mark_needed(const struct renumbering *needed, const struct batch *all,
			uint32_t first_new)
{
	for (uint32_t row = 0; row < all->sites.count; row++) {
		const struct site *site = &all->sites.at[row];

		if (!ENTRY(needed->sites, row))
			continue;
		ENTRY(needed->frames, site->stack) = ENTRY(needed->locations, site->location) =
			true;
		ENTRY(needed->mappings, site->mapping) =
			ENTRY(needed->mappings, site->data_mapping) = true;
		ENTRY(needed->tasks, site->task) = ENTRY(needed->locations, site->caller) = true;
	}
	for (uint32_t row = all->frames.count; row--;)
		if (ENTRY(needed->frames, row))
			ENTRY(needed->frames, all->frames.at[row].parent) =
				ENTRY(needed->locations, all->frames.at[row].location) = true;
	for (uint32_t row = 0; row < all->locations.count; row++)
		ENTRY(needed->functions, all->locations.at[row].function) |=
			ENTRY(needed->locations, row);
	for (uint32_t row = 0; row < all->functions.count; row++) {
		const struct batch_function *function = &all->functions.at[row];

		ENTRY(needed->functions, row) |= function->late_size && row >= first_new;
		ENTRY(needed->binaries, function->binary) |= ENTRY(needed->functions, row);
	}
	for (uint32_t row = 0; row < all->mappings.count; row++)
		ENTRY(needed->binaries, all->mappings.at[row].binary) |=
			ENTRY(needed->mappings, row);
	/* A binary's further path is in the row after it, which nothing refers to. */
	for (uint32_t row = 1; row < all->binaries.count; row++)
		if (*all->binaries.at[row].build_id &&
		    !strcmp(all->binaries.at[row].build_id, all->binaries.at[row - 1].build_id))
			ENTRY(needed->binaries, row) |= ENTRY(needed->binaries, row - 1);
}

#define COPY_NEEDED(table)                                                                         \
	do {                                                                                       \
		ENTRY(numbers->table, NO_ID) = NO_ID;                                              \
		for (uint32_t row = 0; row < all->table.count; row++) {                            \
			if (!ENTRY(numbers->table, row))                                           \
				continue;                                                          \
			ENTRY(numbers->table, row) = batch->table.count;                           \
			vector_push(&batch->table, all->table.at[row]);                            \
		}                                                                                  \
	} while (0)

static void copy_needed(const struct renumbering *numbers, const struct batch *all,
			struct batch *batch)
{
	COPY_NEEDED(binaries);
	COPY_NEEDED(functions);
	COPY_NEEDED(locations);
	COPY_NEEDED(frames);
	COPY_NEEDED(tasks);
	COPY_NEEDED(mappings);
	COPY_NEEDED(sites);
}

static void renumber(const struct renumbering *numbers, struct batch *batch)
{
	vector_each(function, &batch->functions)
		function->binary = ENTRY(numbers->binaries, function->binary);
	vector_each(location, &batch->locations)
		location->function = ENTRY(numbers->functions, location->function);
	vector_each(frame, &batch->frames) {
		frame->parent = ENTRY(numbers->frames, frame->parent);
		frame->location = ENTRY(numbers->locations, frame->location);
	}
	vector_each(mapping, &batch->mappings)
		mapping->binary = ENTRY(numbers->binaries, mapping->binary);
	vector_each(site, &batch->sites) {
		site->stack = ENTRY(numbers->frames, site->stack);
		site->location = ENTRY(numbers->locations, site->location);
		site->caller = ENTRY(numbers->locations, site->caller);
		site->task = ENTRY(numbers->tasks, site->task);
		site->mapping = ENTRY(numbers->mappings, site->mapping);
		site->data_mapping = ENTRY(numbers->mappings, site->data_mapping);
	}
	vector_each(site, &batch->columns[COLUMN_SITE])
		*site = ENTRY(numbers->sites, *site);
}

#define ENTRIES_FOR(table)                                                                         \
	AUTO_FREE uint32_t *table = must_calloc(dictionary->table.count + 1, sizeof(*table))

void batch_extract(struct batch *batch, const struct batch *dictionary, uint32_t first_new)
{
	ENTRIES_FOR(sites);
	ENTRIES_FOR(mappings);
	ENTRIES_FOR(tasks);
	ENTRIES_FOR(frames);
	ENTRIES_FOR(locations);
	ENTRIES_FOR(functions);
	ENTRIES_FOR(binaries);
	struct renumbering numbers = { sites,	  mappings,  tasks,   frames,
				       locations, functions, binaries };

	vector_each(site, &batch->columns[COLUMN_SITE])
		ENTRY(sites, *site) = true;
	mark_needed(&numbers, dictionary, first_new);
	copy_needed(&numbers, dictionary, batch);
	renumber(&numbers, batch);
}
