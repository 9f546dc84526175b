#include "tests/support/random_batch.h"

#include <xxhash.h>

uint64_t random_next(uint64_t *seed)
{
	++*seed;
	return XXH3_64bits(seed, sizeof(*seed));
}

static uint32_t below(uint64_t *seed, size_t limit)
{
	return random_next(seed) % limit;
}

static uint32_t below_or_none(uint64_t *seed, size_t limit)
{
	return below(seed, limit + 1) - 1;
}

/* Of any width, and often at either end of the range. */
static uint64_t any_number(uint64_t *seed)
{
	uint64_t number = random_next(seed);

	number >>= below(seed, 64);
	return below(seed, 8) ? number : ~number;
}

static const char *any_text(uint64_t *seed, struct batch *batch)
{
	size_t length = below(seed, 4) ? below(seed, 40) : 0;
	char *text = arena_alloc(&batch->strings, length + 1);

	for (size_t i = 0; i < length; i++)
		text[i] = 1 + below(seed, 255);
	return text;
}

#define SOME(most) (1 + below(seed, most))
#define TEXT any_text(seed, batch)
#define NUMBER any_number(seed)
#define ROW(table) below(seed, batch->table.count)
#define OPTIONAL_ROW(table) below_or_none(seed, batch->table.count)

static void fill_dictionary(uint64_t *seed, struct batch *batch)
{
	vector_push(&batch->totals, { NUMBER, NUMBER, NUMBER, NUMBER, NUMBER, NUMBER });
	for (uint32_t left = SOME(4); left; left--)
		vector_push(&batch->properties, { TEXT, TEXT });
	for (uint32_t left = SOME(MAX_EVENTS); left; left--)
		vector_push(&batch->events,
			    { TEXT, below(seed, SOURCE_COUNT), below(seed, ROLE_COUNT),
			      below(seed, 2 * EVENT_IS_WAITING), NUMBER, NUMBER });
	for (uint32_t left = SOME(5); left; left--)
		vector_push(&batch->binaries, { TEXT, TEXT, below(seed, BINARY_KIND_COUNT),
						below(seed, 2), below(seed, 2) });
	for (uint32_t left = SOME(50); left; left--)
		vector_push(&batch->functions, { ROW(binaries), NUMBER, TEXT, 0, false });
	for (uint32_t left = SOME(400); left; left--)
		vector_push(&batch->locations, { ROW(functions), NUMBER });
	for (uint32_t left = SOME(400); left; left--)
		vector_push(&batch->frames, { OPTIONAL_ROW(frames), ROW(locations) });
	for (uint32_t left = SOME(20); left; left--)
		vector_push(&batch->tasks, { NUMBER, NUMBER, NUMBER, NUMBER, TEXT, TEXT });
	for (uint32_t left = SOME(10); left; left--)
		vector_push(&batch->mappings, { ROW(binaries), NUMBER, NUMBER, NUMBER });
	for (uint32_t left = SOME(600); left; left--)
		vector_push(&batch->sites,
			    { OPTIONAL_ROW(frames), ROW(locations), OPTIONAL_ROW(locations),
			      ROW(tasks), OPTIONAL_ROW(mappings), OPTIONAL_ROW(mappings), NUMBER,
			      ROW(events), below(seed, MODE_COUNT), below(seed, BLAME_COUNT),
			      NUMBER });
}

/* Zeros, a constant, a ticking clock or noise: the encoder has a way for each. */
static void fill_column(uint64_t *seed, size_t count, u64_vector *column)
{
	uint32_t shape = below(seed, 4);
	uint64_t value = shape ? NUMBER : 0;

	for (size_t i = 0; i < count; i++) {
		if (shape == 2)
			value += 250000 + below(seed, 100);
		vector_push(column, shape == 3 ? NUMBER : value);
	}
}

void random_batch(uint64_t seed, size_t sample_count, struct batch *batch)
{
	seed <<= 32;
	batch_clear(batch);
	fill_dictionary(&seed, batch);
	batch->sample_count = sample_count;
	for (size_t i = 0; i < sample_count; i++) {
		vector_push(&batch->columns[COLUMN_SITE], below(&seed, batch->sites.count));
		vector_push(&batch->columns[COLUMN_CPU], below(&seed, 50) ? i % 3 : MAX_CPUS);
	}
	for (int column = COLUMN_TIME; column < COLUMN_COUNT; column++)
		fill_column(&seed, sample_count, &batch->columns[column]);
}

#define HASH(...) XXH3_64bits((uint64_t[]){ __VA_ARGS__ }, sizeof((uint64_t[]){ __VA_ARGS__ }))

static uint64_t hash_text(const char *text)
{
	return XXH3_64bits(text, strlen(text));
}

static uint64_t hash_binary(const struct batch *batch, uint32_t row)
{
	const struct batch_binary *binary = &batch->binaries.at[row];

	return HASH(hash_text(binary->path), hash_text(binary->build_id), binary->kind,
		    binary->unread, binary->is_shared_memory);
}

static uint64_t hash_location(const struct batch *batch, uint32_t row)
{
	const struct batch_location *location = &batch->locations.at[row];
	const struct batch_function *function = &batch->functions.at[location->function];

	return HASH(hash_binary(batch, function->binary), function->start,
		    hash_text(function->name), location->offset);
}

static uint64_t hash_stack(const struct batch *batch, uint32_t row)
{
	if (row == NO_ID)
		return 0;
	return HASH(hash_stack(batch, batch->frames.at[row].parent),
		    hash_location(batch, batch->frames.at[row].location));
}

static uint64_t hash_mapping(const struct batch *batch, uint32_t row)
{
	if (row == NO_ID)
		return 0;
	const struct batch_mapping *mapping = &batch->mappings.at[row];

	return HASH(hash_binary(batch, mapping->binary), mapping->start, mapping->size,
		    mapping->base);
}

static uint64_t hash_site(const struct batch *batch, const struct site *site)
{
	const struct batch_task *task = &batch->tasks.at[site->task];

	return HASH(hash_stack(batch, site->stack), hash_location(batch, site->location), task->pid,
		    task->tid, task->generation, task->execs, hash_text(task->process_name),
		    hash_text(task->comm), hash_mapping(batch, site->mapping),
		    hash_mapping(batch, site->data_mapping), site->blame_offset, site->event,
		    site->mode, site->blame, site->flags,
		    site->caller == NO_ID ? 0 : hash_location(batch, site->caller));
}

uint64_t batch_meaning(const struct batch *batch)
{
	const struct batch_totals *totals = batch->totals.at;
	uint64_t hash = HASH(totals->samples_before, totals->lost, totals->throttles,
			     totals->dropped, totals->command_time, totals->sampled_time);

	vector_each(property, &batch->properties)
		hash = HASH(hash, hash_text(property->name), hash_text(property->value));
	vector_each(event, &batch->events)
		hash = HASH(hash, hash_text(event->name), event->source, event->role, event->flags,
			    event->frequency, event->period);
	for (size_t i = 0; i < batch->sample_count; i++) {
		uint64_t sample =
			hash_site(batch, &batch->sites.at[batch->columns[COLUMN_SITE].at[i]]);

		for (int column = COLUMN_SITE + 1; column < COLUMN_COUNT; column++)
			sample = HASH(sample, batch->columns[column].at[i]);
		hash += sample;
	}
	return hash;
}
