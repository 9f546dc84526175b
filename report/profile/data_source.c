#include "report/profile/data_source.h"

#include <linux/perf_event.h>

#include "common/base/alloc.h"
#include "common/base/cleanup.h"
#include "report/profile/names.h"

/* In cycles. */
enum {
	/* Twice an L2 hit on current cores, and less than any hit in L3. */
	SLOWEST_OWN_CACHE = 32,
	PAGE_WALK = 30,
};

/* The values of mem_lvl_num, some of which are newer than the kernel's headers may be. */
enum level {
	LEVEL_NONE,
	LEVEL_L1,
	LEVEL_L2,
	LEVEL_L3,
	LEVEL_L4,
	LEVEL_L2_MISS_BUFFER,
	LEVEL_MEMORY_SIDE_CACHE,
	LEVEL_L0,
	LEVEL_UNCACHED,
	LEVEL_CXL,
	LEVEL_IO,
	LEVEL_ANY_CACHE,
	LEVEL_FILL_BUFFER,
	LEVEL_RAM,
	LEVEL_PMEM,
	LEVEL_COUNT = 16,
};

enum distance {
	DISTANCE_UNKNOWN,
	DISTANCE_L1,
	DISTANCE_L2,
	DISTANCE_PAST_L1, /* and nothing says how far */
	DISTANCE_PAST_L2,
};

static const struct {
	const char *name;
	enum distance distance; /* of a hit */
	uint16_t cycles;	/* a round, low figure, for an access whose latency is not given */
} levels[LEVEL_COUNT] = {
	[LEVEL_L0] = { "L0", DISTANCE_L1, 4 },
	[LEVEL_L1] = { "L1", DISTANCE_L1, 4 },
	[LEVEL_L2] = { "L2", DISTANCE_L2, 14 },
	[LEVEL_FILL_BUFFER] = { "LFB", DISTANCE_PAST_L1, 14 },
	[LEVEL_L2_MISS_BUFFER] = { "L2 miss buffer", DISTANCE_PAST_L2, 50 },
	[LEVEL_L3] = { "L3", DISTANCE_PAST_L2, 50 },
	[LEVEL_ANY_CACHE] = { "cache", DISTANCE_PAST_L2, 50 },
	[LEVEL_L4] = { "L4", DISTANCE_PAST_L2, 100 },
	[LEVEL_MEMORY_SIDE_CACHE] = { "memory-side cache", DISTANCE_PAST_L2, 100 },
	[LEVEL_RAM] = { "RAM", DISTANCE_PAST_L2, 200 },
	[LEVEL_UNCACHED] = { "uncached", DISTANCE_PAST_L2, 200 },
	[LEVEL_CXL] = { "CXL", DISTANCE_PAST_L2, 400 },
	[LEVEL_PMEM] = { "PMEM", DISTANCE_PAST_L2, 400 },
	[LEVEL_IO] = { "I/O", DISTANCE_PAST_L2, 400 },
};

static const char *const estimated_levels[ESTIMATE_COUNT + 1] = {
	[ESTIMATE_HIT] = "L1 or L2 hit (estimated)",
	[ESTIMATE_BRANCH] = "branch penalty or hit (estimated)",
	[ESTIMATE_UNKNOWN] = "unknown",
	[ESTIMATE_MISS] = "L2 miss (estimated)",
	[ESTIMATE_CONTENDED] = "L2 miss, from another core (estimated)",
	[ESTIMATE_FAULT] = "page fault",
};

struct place {
	enum level level;
	bool is_remote;
};

/* By the bits of mem_lvl, which kernels before 4.14 have alone, from the fourth on. */
static const struct place flagged_places[] = {
	{ LEVEL_L1, false }, { LEVEL_FILL_BUFFER, false }, { LEVEL_L2, false },
	{ LEVEL_L3, false }, { LEVEL_RAM, false },	   { LEVEL_RAM, true },
	{ LEVEL_RAM, true }, { LEVEL_ANY_CACHE, true },	   { LEVEL_ANY_CACHE, true },
	{ LEVEL_IO, false }, { LEVEL_UNCACHED, false },
};

static struct place place_of(union perf_mem_data_src source)
{
	if (levels[source.mem_lvl_num].name)
		return (struct place){ source.mem_lvl_num, source.mem_remote };
	if (source.mem_lvl >> 3)
		return flagged_places[__builtin_ctz(source.mem_lvl >> 3)];
	return (struct place){ LEVEL_NONE, false };
}

static bool missed_its_level(union perf_mem_data_src source)
{
	return source.mem_lvl & PERF_MEM_LVL_MISS && !(source.mem_lvl & PERF_MEM_LVL_HIT);
}

/* Whatever its level: cores that share an L2 report each other's lines as hits in that. */
static bool came_from_elsewhere(union perf_mem_data_src source)
{
	return source.mem_remote || source.mem_hops || source.mem_snoopx ||
	       source.mem_snoop & PERF_MEM_SNOOP_HITM;
}

static bool walked_page_tables(union perf_mem_data_src source)
{
	return source.mem_dtlb & PERF_MEM_TLB_OS ||
	       (source.mem_dtlb & PERF_MEM_TLB_MISS &&
		source.mem_dtlb & (PERF_MEM_TLB_L2 | PERF_MEM_TLB_WK));
}

/* The nearest level that can have served the access. */
static enum level serving_level(enum event_source sampler, union perf_mem_data_src source)
{
	enum level level = place_of(source).level;

	/* IBS names a level for every hit in L1 or L2, but beyond them only for most loads. */
	if (!level && sampler == SOURCE_IBS &&
	    source.mem_op & (PERF_MEM_OP_LOAD | PERF_MEM_OP_STORE))
		return LEVEL_L3;
	if (came_from_elsewhere(source) && levels[level].distance != DISTANCE_PAST_L2)
		return LEVEL_ANY_CACHE;
	if (!level || !missed_its_level(source))
		return level;
	if (levels[level].distance == DISTANCE_L1)
		return LEVEL_FILL_BUFFER;
	return levels[level].distance == DISTANCE_PAST_L2 ? LEVEL_RAM : LEVEL_L3;
}

bool event_has_time(const event_vector *events, const struct event *event)
{
	if (event->source == SOURCE_TIMER)
		return event->role != ROLE_PLAIN;
	/*
	 * PEBS counts every store, but only the loads that it chose to tag: an unknown fraction.
	 * Added up, the stores, which seldom make a core wait, would swamp the loads.
	 */
	if (event->source == SOURCE_PEBS && event->role == ROLE_STORES)
		vector_each(other, events)
			if (other->source == SOURCE_PEBS && other->role == ROLE_LOADS)
				return false;
	return event_has_levels(event);
}

struct access_wait data_source_wait(enum event_source sampler, uint64_t data_source,
				    uint64_t weight)
{
	union perf_mem_data_src source = { data_source };
	enum level level = serving_level(sampler, source);
	enum distance distance = levels[level].distance;
	bool has_walk = walked_page_tables(source);
	struct access_wait wait = {
		.cycles = weight ?: levels[level].cycles + (has_walk ? PAGE_WALK : 0U),
		.is_miss = has_walk || distance == DISTANCE_PAST_L2,
	};

	if (distance == DISTANCE_PAST_L1 || distance == DISTANCE_UNKNOWN)
		wait.is_miss |= weight ? weight > SLOWEST_OWN_CACHE : distance == DISTANCE_PAST_L1;
	return wait;
}

char *data_source_level(uint64_t data_source)
{
	if (estimated_levels[data_source_estimate(data_source)])
		return must_strdup(estimated_levels[data_source_estimate(data_source)]);
	union perf_mem_data_src source = { data_source };
	struct place place = place_of(source);
	const char *outcome = source.mem_lvl & PERF_MEM_LVL_HIT ? " hit" : "";

	if (!place.level)
		return must_strdup("N/A");
	return must_format("%s%s%s", place.is_remote ? "remote " : "", levels[place.level].name,
			   missed_its_level(source) ? " miss" : outcome);
}

bool data_source_has_level(const char *pattern)
{
	for (enum estimate estimate = ESTIMATE_HIT; estimate < ESTIMATE_COUNT; estimate++)
		if (name_matches(pattern, estimated_levels[estimate]))
			return true;
	/* Each level number, local and remote, as a hit, a miss or neither. */
	for (uint64_t i = 0; i < BIT(7); i++) {
		AUTO_FREE char *level = data_source_level(
			(i & 15) << PERF_MEM_LVLNUM_SHIFT | (i >> 4 & 1) << PERF_MEM_REMOTE_SHIFT |
			(i >> 5) * PERF_MEM_LVL_HIT << PERF_MEM_LVL_SHIFT);

		if (name_matches(pattern, level))
			return true;
	}
	return false;
}

bool data_source_is_store(uint64_t data_source)
{
	return data_source >> PERF_MEM_OP_SHIFT & PERF_MEM_OP_STORE;
}

bool data_source_is_locked(uint64_t data_source)
{
	return data_source >> PERF_MEM_LOCK_SHIFT & PERF_MEM_LOCK_LOCKED;
}

bool data_source_is_hitm(uint64_t data_source)
{
	return data_source >> PERF_MEM_SNOOP_SHIFT & PERF_MEM_SNOOP_HITM;
}
