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

struct memory_place place_of_sample(const struct batch *batch, size_t sample)
{
	const struct site *site = &batch->sites.at[batch->columns[COLUMN_SITE].at[sample]];
	uint64_t address = batch->columns[COLUMN_ADDRESS].at[sample];

	if (!address && batch->columns[COLUMN_STAND_IN].count)
		address = batch->columns[COLUMN_STAND_IN].at[sample];
	if (!address || is_small_index(address))
		return (struct memory_place){ 0 };
	return memory_place_of(batch, site, address);
}

uint64_t line_of_place(struct memory_place place)
{
	uint64_t line = place.address / CACHE_LINE;

	if (!place.space && !place.address)
		return 0;
	return (hash_mix(place.space, line / LINES_IN_PAGE) | BIT(57)) * LINES_IN_PAGE +
	       line % LINES_IN_PAGE;
}

struct miss_support misses_estimate(struct batch *batches, size_t count, uint64_t l2_size)
{
	AUTO(evidence_free)
	struct evidence_window window = { .capacity = (double)l2_size / CACHE_LINE };

	evidence_gather(&window, batches, count);
	struct miss_support support = { .time = window.time };

	misses_find_parts(&window);
	misses_from_reuse(&window);
	misses_limit_by_locality(&window);
	misses_limit_by_pace(&window);
	misses_limit_by_penalties(&window);
	evidence_add_up(&window);
	double misses = 0;

	vector_each(thread, &window.threads) {
		misses += thread->misses;
		support.expected_repeats +=
			(double)thread->misses * thread->misses / 2 / window.capacity;
	}
	support.repeats_if_one_thread = misses * misses / 2 / window.capacity;
	misses_from_sharing(&window);
	misses_from_stalls(&window);
	misses_give_levels(&window, batches, count, &support);
	return support;
}
