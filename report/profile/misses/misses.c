#include "report/profile/misses/misses.h"

#include <xxhash.h>

#include "common/arch/instruction.h"
#include "report/profile/misses/evidence.h"
#include "report/profile/profile.h"

/* The index of `node->child[side]` says nothing about how many nodes there are. */
static bool is_small_index(uint64_t stand_in)
{
	const uint64_t small = 16 << 10;

	return stand_in >> 62 == STAND_IN_OF_INDEX >> 62 &&
	       ((stand_in + small) & (BIT(36) - 1)) < 2 * small;
}

/* The same for one byte, whichever process accesses it, and at whatever address. */
struct memory_place {
	uint64_t space; /* a hash of the address space or of the shared memory; 0 for the kernel */
	uint64_t address;
};

static struct memory_place memory_place_of(const struct batch *batch, const struct site *site,
					   uint64_t address)
{
	const struct batch_mapping *shared = batch_shared_mapping(batch, site);

	if (shared) {
		const char *identity = batch->binaries.at[shared->binary].build_id;

		return (struct memory_place){ XXH3_64bits(identity, strlen(identity)),
					      address - shared->start + shared->base };
	}
	if (is_kernel_address(address))
		return (struct memory_place){ 0, address };
	return (struct memory_place){ space_of_task(&batch->tasks.at[site->task]), address };
}

uint64_t line_of_sample(const struct batch *batch, size_t sample)
{
	const struct site *site = &batch->sites.at[batch->columns[COLUMN_SITE].at[sample]];
	uint64_t address = batch->columns[COLUMN_ADDRESS].at[sample];

	if (!address && batch->columns[COLUMN_STAND_IN].count)
		address = batch->columns[COLUMN_STAND_IN].at[sample];
	if (!address || is_small_index(address))
		return 0;
	struct memory_place place = memory_place_of(batch, site, address);
	uint64_t line = place.address / CACHE_LINE;

	return (hash_mix(place.space, line / LINES_IN_PAGE) | BIT(57)) * LINES_IN_PAGE +
	       line % LINES_IN_PAGE;
}

static enum estimate estimate_of(const struct evidence_window *window,
				 const struct sampled_access *access, bool is_miss)
{
	const struct sampled_instruction *instruction =
		&window->instructions.at[access->instruction];

	if (is_miss)
		return access->is_contended ? ESTIMATE_CONTENDED : ESTIMATE_MISS;
	if (!access->line && instruction->placed < instruction->unplaced)
		return ESTIMATE_UNKNOWN;
	return instruction->kind & (KIND_AFTER_BRANCH | KIND_NEAR_BRANCH) ? ESTIMATE_BRANCH
									  : ESTIMATE_HIT;
}

/* Rounding errors are carried to the instruction's next sample, so that its sum is right. */
static struct miss_support give_levels(struct evidence_window *window)
{
	AUTO_FREE float *carried = must_calloc(window->instructions.count, sizeof(*carried));
	struct miss_support support = { .ticks = window->ticks, .time = window->time };

	vector_each(access, &window->accesses) {
		float *due = &carried[access->instruction];
		bool is_miss = (*due += access->miss) >= 0.5F;

		*due -= is_miss;
		*access->level = data_source_of_estimate(estimate_of(window, access, is_miss));
		if (!access->line)
			support.unplaced_time += access->period;
		else if (is_miss && !access->is_contended)
			support.cold_time += access->period;
	}
	return support;
}

static void copy_levels_to_repeats(struct batch *batch)
{
	uint64_t *levels = batch->columns[COLUMN_DATA_SOURCE].at;

	for (size_t i = 1; i < batch->sample_count; i++)
		if (levels[i] == DATA_SOURCE_REPEATS_TICK)
			levels[i] |= levels[i - 1];
}

struct miss_support misses_estimate(struct batch *batches, size_t count, uint64_t l2_size)
{
	AUTO(evidence_free)
	struct evidence_window window = { .capacity = (double)l2_size / CACHE_LINE };
	double repeats = 0;

	evidence_gather(&window, batches, count);
	misses_from_reuse(&window);
	misses_limit_by_locality(&window);
	misses_limit_by_pace(&window);
	misses_limit_by_penalties(&window);
	vector_each(thread, &window.threads)
		repeats += (double)thread->misses * thread->misses / 2 / window.capacity;
	misses_from_sharing(&window);
	misses_from_stalls(&window);
	struct miss_support support = give_levels(&window);

	for (size_t i = 0; i < count; i++)
		copy_levels_to_repeats(&batches[i]);
	support.expected_repeats = repeats;
	return support;
}
