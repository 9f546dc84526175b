#include "report/profile/misses/evidence.h"

#include <xxhash.h>

#include "common/base/radix_sort.h"

enum {
	/* More would cost time, and tell little more. */
	MOST_MODELLED = 1 << 15,
	REGION_BITS = 20,
	USUAL_PERIOD_BITS = 17,
	SLICE_BITS = 4, /* a slice is about two to that power periods long */
};

/* The caller frees them. */
static uint64_t *hash_functions(const struct batch *batch)
{
	uint64_t *hashes = must_calloc(batch->functions.count, sizeof(*hashes));
	AUTO_FREE uint64_t *binaries = must_calloc(batch->binaries.count, sizeof(*binaries));

	vector_each(binary, &batch->binaries) {
		const char *name = *binary->build_id ? binary->build_id : binary->path;

		binaries[binary - batch->binaries.at] = XXH3_64bits(name, strlen(name));
	}
	vector_each(function, &batch->functions)
		hashes[function - batch->functions.at] =
			hash_mix(binaries[function->binary], function->start);
	return hashes;
}

static uint32_t kind_of(const struct site *site, enum event_role role)
{
	return (role == ROLE_STORES ? KIND_STORES : 0) |
	       (site->flags & SITE_AFTER_BRANCH ? KIND_AFTER_BRANCH : 0) |
	       (site->flags & SITE_NEAR_BRANCH ? KIND_NEAR_BRANCH : 0);
}

static uint64_t known_level(const struct site *site)
{
	if (site->blame == BLAME_RETRIED)
		return data_source_of_estimate(ESTIMATE_FAULT);
	if (site->blame == BLAME_RETURN)
		return data_source_of_estimate(ESTIMATE_BRANCH);
	if (site->flags & SITE_ON_STACK)
		return data_source_of_estimate(site->flags & (SITE_AFTER_BRANCH | SITE_NEAR_BRANCH)
						       ? ESTIMATE_BRANCH
						       : ESTIMATE_HIT);
	return 0;
}

static void describe_sites(struct evidence_window *window, const struct batch *batch)
{
	AUTO_FREE uint64_t *functions = hash_functions(batch);

	vector_each(site, &batch->sites) {
		const struct event *event = &batch->events.at[site->event];
		const struct batch_location *location = &batch->locations.at[site->location];
		const struct batch_task *task = &batch->tasks.at[site->task];
		struct site_facts *own =
			vector_push(&window->sites, { NO_ID, .role = event->role });

		if (event->source != SOURCE_TIMER || event->role == ROLE_PLAIN)
			continue;
		own->instruction = key_table_intern(
			&window->instructions,
			{ functions[location->function], location->offset + site->blame_offset });
		own->thread =
			key_table_intern(&window->threads, { space_of_task(task), task->tid });
		own->may_wait = event->role != ROLE_OTHER || site->blame == BLAME_AMBIGUOUS ||
				site->blame == BLAME_IMPRECISE;
		window->has_hints |= site->flags & ~SITE_STACK_CUT;
		own->level = own->may_wait ? known_level(site) : 0;
	}
}

static void add_access(struct evidence_window *window, struct batch *batch, size_t sample,
		       const struct site_facts *facts)
{
	const u64_vector *columns = batch->columns;
	struct sampled_instruction *instruction = &window->instructions.at[facts->instruction];
	const struct site *site = &batch->sites.at[columns[COLUMN_SITE].at[sample]];
	struct memory_place place = place_of_sample(batch, sample);
	uint64_t line = line_of_place(place);

	instruction->kind |= kind_of(site, facts->role);
	instruction->placed += line != 0;
	instruction->unplaced += !line;
	window->threads.at[facts->thread].placed += line != 0;
	vector_push(&window->accesses,
		    { .level = &columns[COLUMN_DATA_SOURCE].at[sample],
		      .time = columns[COLUMN_TIME].at[sample],
		      .address = columns[COLUMN_ADDRESS].at[sample],
		      .line = line,
		      .region = hash_mix(place.space, place.address >> REGION_BITS),
		      .instruction = facts->instruction,
		      .thread = facts->thread,
		      .cpu = columns[COLUMN_CPU].at[sample],
		      .period = MAX(MIN(columns[COLUMN_PERIOD].at[sample], UINT32_MAX), 1),
		      .stores = facts->role == ROLE_STORES || site->flags & SITE_ALSO_STORES });
}

static void add_sample(struct evidence_window *window, struct batch *batch, size_t sample,
		       const struct site_facts *facts)
{
	const struct site_facts *own = &facts[batch->columns[COLUMN_SITE].at[sample]];

	if (own->instruction == NO_ID)
		return;
	if (evidence_repeats_tick(batch, facts, sample)) {
		if (window->accesses.count &&
		    vector_last(&window->accesses).level ==
			    &batch->columns[COLUMN_DATA_SOURCE].at[sample - 1])
			vector_last(&window->accesses).stores = true;
		return;
	}
	window->instructions.at[own->instruction].ticks++;
	window->time += batch->columns[COLUMN_PERIOD].at[sample];
	if (own->may_wait && !own->level)
		add_access(window, batch, sample, own);
}

/* That of the timer, which is the same in every batch. */
static unsigned period_bits_of(const struct batch *batch)
{
	vector_each(event, &batch->events)
		if (event->role == ROLE_OTHER && (event->frequency || event->period))
			return 63 -
			       __builtin_clzll((event->frequency ? NS_PER_SECOND / event->frequency
								 : event->period) |
					       1);
	return USUAL_PERIOD_BITS;
}

static void add_batch(struct evidence_window *window, struct batch *batch)
{
	u64_vector *levels = &batch->columns[COLUMN_DATA_SOURCE];
	const uint64_t *times = batch->columns[COLUMN_TIME].at;
	uint32_t most_hash = UINT32_MAX / window->thinning;
	unsigned slice_bits = MIN(window->period_bits + SLICE_BITS, 63);

	if (!batch->sites.count)
		return;
	describe_sites(window, batch);
	const struct site_facts *facts =
		window->sites.at + window->sites.count - batch->sites.count;

	if (!levels->count) {
		vector_resize(levels, batch->sample_count);
		memset(levels->at, 0, levels->count * sizeof(*levels->at));
	}
	/* The same slices of every CPU, and at random, so as not to keep step with the program. */
	for (size_t i = 0; i < batch->sample_count; i++)
		if ((uint32_t)hash_mix(0, times[i] >> slice_bits) <= most_hash)
			add_sample(window, batch, i, facts);
}

/* A batch has one run of samples for each CPU. */
static void sort_by_time(struct evidence_window *window)
{
	size_t count = window->accesses.count, first = 1;
	struct sampled_access *all = window->accesses.at;

	while (first < count && all[first - 1].time <= all[first].time)
		first++;
	if (first >= count)
		return;
	AUTO_FREE struct keyed_index *order = must_realloc(NULL, 2 * count, sizeof(*order));
	AUTO_FREE struct sampled_access *unsorted = all;

	/* To 4 µs, which is less than any period, and saves passes. */
	for (size_t i = 0; i < count; i++)
		order[i] = (struct keyed_index){ (all[i].time >> 12) - (all->time >> 12) + BIT(31),
						 i };
	radix_sort(order, order + count, count);
	window->accesses.at = must_realloc(NULL, window->accesses.capacity, sizeof(*all));
	for (size_t i = 0; i < count; i++)
		window->accesses.at[i] = unsorted[order[i].index];
}

void evidence_gather(struct evidence_window *window, struct batch *batches, size_t count)
{
	size_t samples = 0;

	for (size_t i = 0; i < count; i++)
		samples += batches[i].sample_count;
	window->thinning = MAX(samples / MOST_MODELLED, 1);
	window->period_bits = period_bits_of(batches);
	vector_reserve(&window->sites, batches->sites.count + 1);
	vector_reserve(&window->accesses, samples / window->thinning);
	for (size_t i = 0; i < count; i++)
		add_batch(window, &batches[i]);
	sort_by_time(window);
}

void evidence_free(struct evidence_window *window)
{
	vector_free(&window->sites);
	vector_free(&window->parts);
	key_table_free(&window->instructions);
	key_table_free(&window->threads);
	vector_free(&window->accesses);
}

void evidence_add_up(struct evidence_window *window)
{
	vector_each(instruction, &window->instructions)
		instruction->misses = 0;
	vector_each(thread, &window->threads)
		thread->misses = 0;
	vector_each(access, &window->accesses) {
		if (!access->line)
			continue;
		window->instructions.at[access->instruction].misses += access->miss;
		window->threads.at[access->thread].misses += access->miss;
	}
}
