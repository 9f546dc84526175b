#include "report/profile/misses/evidence.h"

#include <xxhash.h>

#include "common/base/radix_sort.h"
#include "report/profile/misses/misses.h"

/* All that the samples of a site have in common. */
struct site_facts {
	uint32_t instruction; /* NO_ID if its event is not one of the timer's three */
	uint32_t thread;
	uint8_t role;
};

typedef VECTOR(struct site_facts) facts_vector;

static void hash_functions(const struct batch *batch, u64_vector *hashes)
{
	AUTO_VECTOR u64_vector binaries = { 0 };

	vector_each(binary, &batch->binaries) {
		const char *name = *binary->build_id ? binary->build_id : binary->path;

		vector_push(&binaries, XXH3_64bits(name, strlen(name)));
	}
	vector_each(function, &batch->functions)
		vector_push(hashes, hash_mix(binaries.at[function->binary], function->start));
}

static uint32_t kind_of(const struct site *site, enum event_role role)
{
	return (role == ROLE_STORES ? KIND_STORES : 0) |
	       (site->flags & SITE_AFTER_BRANCH ? KIND_AFTER_BRANCH : 0) |
	       (site->flags & SITE_NEAR_BRANCH ? KIND_NEAR_BRANCH : 0);
}

static void describe_sites(struct evidence_window *window, const struct batch *batch,
			   facts_vector *facts)
{
	AUTO_VECTOR u64_vector functions = { 0 };

	hash_functions(batch, &functions);
	vector_each(site, &batch->sites) {
		const struct event *event = &batch->events.at[site->event];
		const struct batch_location *location = &batch->locations.at[site->location];
		const struct batch_task *task = &batch->tasks.at[site->task];
		struct site_facts *own = vector_push(facts, { NO_ID, 0, event->role });

		if (event->source != SOURCE_TIMER || event->role == ROLE_PLAIN)
			continue;
		own->instruction = key_table_intern(&window->instructions,
						    { functions.at[location->function],
						      location->offset + site->blame_offset });
		own->thread =
			key_table_intern(&window->threads, { space_of_task(task), task->tid });
	}
}

/* The recorder gives the tick of `addl $1, (%rdi)` to the loads, and at once to the stores. */
static bool repeats_tick(const struct batch *batch, const struct site_facts *facts, size_t sample)
{
	const u64_vector *columns = batch->columns;

	if (!sample || facts[columns[COLUMN_SITE].at[sample]].role != ROLE_STORES)
		return false;
	const struct site_facts *own = &facts[columns[COLUMN_SITE].at[sample]],
				*before = &facts[columns[COLUMN_SITE].at[sample - 1]];

	return before->role == ROLE_LOADS && before->instruction == own->instruction &&
	       before->thread == own->thread &&
	       columns[COLUMN_TIME].at[sample - 1] == columns[COLUMN_TIME].at[sample];
}

static void add_access(struct evidence_window *window, struct batch *batch, size_t sample,
		       const struct site_facts *facts)
{
	const u64_vector *columns = batch->columns;
	struct sampled_instruction *instruction = &window->instructions.at[facts->instruction];
	uint64_t line = line_of_sample(batch, sample);

	instruction->kind |=
		kind_of(&batch->sites.at[columns[COLUMN_SITE].at[sample]], facts->role);
	instruction->placed += line != 0;
	instruction->unplaced += !line;
	window->threads.at[facts->thread].placed += line != 0;
	vector_push(&window->accesses,
		    { .level = &columns[COLUMN_DATA_SOURCE].at[sample],
		      .time = columns[COLUMN_TIME].at[sample],
		      .address = columns[COLUMN_ADDRESS].at[sample],
		      .line = line,
		      .instruction = facts->instruction,
		      .thread = facts->thread,
		      .cpu = columns[COLUMN_CPU].at[sample],
		      .period = MAX(MIN(columns[COLUMN_PERIOD].at[sample], UINT32_MAX), 1),
		      .stores = facts->role == ROLE_STORES });
}

static void add_batch(struct evidence_window *window, struct batch *batch)
{
	AUTO_VECTOR facts_vector facts = { 0 };
	u64_vector *levels = &batch->columns[COLUMN_DATA_SOURCE];

	describe_sites(window, batch, &facts);
	if (!levels->count) {
		vector_resize(levels, batch->sample_count);
		memset(levels->at, 0, levels->count * sizeof(*levels->at));
	}
	for (size_t i = 0; i < batch->sample_count; i++) {
		uint64_t site = batch->columns[COLUMN_SITE].at[i];
		const struct site_facts *own = &facts.at[site];

		if (own->instruction == NO_ID)
			continue;
		levels->at[i] = 0;
		if (repeats_tick(batch, facts.at, i)) {
			levels->at[i] = DATA_SOURCE_REPEATS_TICK;
			if (window->accesses.count &&
			    vector_last(&window->accesses).level == &levels->at[i - 1])
				vector_last(&window->accesses).stores = true;
			continue;
		}
		window->instructions.at[own->instruction].ticks++;
		window->ticks++;
		window->time += batch->columns[COLUMN_PERIOD].at[i];
		if (own->role == ROLE_OTHER)
			continue;
		if (batch->sites.at[site].blame == BLAME_RETRIED)
			levels->at[i] = data_source_of_estimate(ESTIMATE_FAULT);
		else if (batch->sites.at[site].blame == BLAME_RETURN)
			levels->at[i] = data_source_of_estimate(ESTIMATE_BRANCH);
		else
			add_access(window, batch, i, own);
	}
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
	for (size_t i = 0; i < count; i++)
		add_batch(window, &batches[i]);
	sort_by_time(window);
}

void evidence_free(struct evidence_window *window)
{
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
