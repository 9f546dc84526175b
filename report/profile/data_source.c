#include "report/profile/data_source.h"

#include <linux/perf_event.h>

#include "common/base/alloc.h"
#include "common/base/cleanup.h"
#include "report/profile/names.h"

/* By mem_lvl_num. */
static const char *const numbered_levels[16] = {
	[1] = "L1",
	"L2",
	"L3",
	"L4",
	"L2 miss buffer",
	"memory-side cache",
	[8] = "uncached",
	"CXL",
	"I/O",
	"cache",
	"LFB",
	"RAM",
	"PMEM",
};

/* By the bits of mem_lvl, which kernels before 4.14 have alone, from the fourth on. */
static const char *const flagged_levels[] = {
	"L1",	      "LFB",	      "L2",	      "L3",  "RAM",	 "remote RAM",
	"remote RAM", "remote cache", "remote cache", "I/O", "uncached",
};

static const char *const estimated_levels[ESTIMATE_COUNT + 1] = {
	[ESTIMATE_HIT] = "L1 or L2 hit (estimated)",
	[ESTIMATE_BRANCH] = "branch penalty or hit (estimated)",
	[ESTIMATE_UNKNOWN] = "unknown",
	[ESTIMATE_MISS] = "L2 miss (estimated)",
	[ESTIMATE_CONTENDED] = "L2 miss, from another core (estimated)",
	[ESTIMATE_FAULT] = "page fault",
};

enum {
	L1_LATENCY = 4
};

bool data_source_is_miss(uint64_t data_source)
{
	uint64_t level = data_source >> PERF_MEM_LVLNUM_SHIFT & 15;

	if (data_source_estimate(data_source))
		return data_source_estimate(data_source) >= ESTIMATE_MISS;
	return level > 2 && level < 15;
}

uint64_t data_source_wait(uint64_t data_source, uint64_t weight)
{
	(void)data_source;
	return MAX(weight, L1_LATENCY);
}

char *data_source_level(uint64_t data_source)
{
	if (estimated_levels[data_source_estimate(data_source)])
		return must_strdup(estimated_levels[data_source_estimate(data_source)]);
	uint64_t flags = data_source >> PERF_MEM_LVL_SHIFT & (BIT(14) - 1);
	const char *level = numbered_levels[data_source >> PERF_MEM_LVLNUM_SHIFT & 15];
	bool is_remote = level && data_source >> PERF_MEM_REMOTE_SHIFT & 1;

	if (!level && flags >> 3)
		level = flagged_levels[__builtin_ctzll(flags >> 3)];
	if (!level)
		return must_strdup("N/A");
	return must_format("%s%s%s", is_remote ? "remote " : "", level,
			   flags & PERF_MEM_LVL_HIT    ? " hit"
			   : flags & PERF_MEM_LVL_MISS ? " miss"
						       : "");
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

bool data_source_is_hitm(uint64_t data_source)
{
	return data_source >> PERF_MEM_SNOOP_SHIFT & PERF_MEM_SNOOP_HITM;
}
