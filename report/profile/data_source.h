/* data_source: where a sample's data came from, as PEBS or IBS said or as the miss model did. */
#pragma once

#include "common/model/event.h"

/* A timer sample's level. It is kept in bits that the kernel's perf_mem_data_src leaves unused. */
enum estimate {
	ESTIMATE_NONE,
	ESTIMATE_HIT,
	ESTIMATE_BRANCH,  /* a hit, where a mispredicted branch's penalty lands */
	ESTIMATE_UNKNOWN, /* nothing tells */
	ESTIMATE_MISS,	  /* this and all after it are misses */
	ESTIMATE_CONTENDED,
	ESTIMATE_FAULT,
	ESTIMATE_COUNT,
};

#define ESTIMATE_SHIFT 61
/* Marks the store of a tick that was counted as a load too. */
#define DATA_SOURCE_REPEATS_TICK BIT(60)

static inline uint64_t data_source_of_estimate(enum estimate estimate)
{
	return (uint64_t)estimate << ESTIMATE_SHIFT;
}

static inline enum estimate data_source_estimate(uint64_t data_source)
{
	return data_source >> ESTIMATE_SHIFT;
}

/* For a timer's sample. */
static inline bool data_source_is_miss(uint64_t data_source)
{
	return data_source_estimate(data_source) >= ESTIMATE_MISS;
}

/* Whether the hardware may have given its samples a level and a latency. */
static inline bool event_has_levels(const struct event *event)
{
	return event->source == SOURCE_PEBS || event->source == SOURCE_IBS;
}

/* Whether its samples count for the `time` and the `miss` of a cost. It is one of `events`. */
bool event_has_time(const event_vector *events, const struct event *event);

struct access_wait {
	uint64_t cycles; /* 0 if nothing tells, as for an operation that accessed no memory */
	bool is_miss;	 /* it waited for something beyond the core's own L1 and L2 */
};

/* For a sample of PEBS or IBS. `weight` is its latency, or 0. */
struct access_wait data_source_wait(enum event_source sampler, uint64_t data_source,
				    uint64_t weight);
/* Such as "L2 hit" or "remote RAM hit"; "N/A" if it doesn't say. The caller frees it. */
char *data_source_level(uint64_t data_source);
/* Whether `pattern` matches any name that the above can give. */
bool data_source_has_level(const char *pattern);
bool data_source_is_store(uint64_t data_source);
bool data_source_is_locked(uint64_t data_source);
/* Whether the line was found modified in another core's cache. */
bool data_source_is_hitm(uint64_t data_source);
