/*
 * profile: all samples, added up into cells that differ only in the details that were asked for.
 * Its size follows the number of distinct cells, not of samples. A zeroed profile is empty.
 */
#pragma once

#include "common/base/buffer.h"
#include "report/profile/catalog.h"
#include "report/profile/line_set.h"
#include "report/profile/misses/misses.h"

/* What tells cells apart, besides the event. Fields for other details are zero. */
enum detail {
	DETAIL_CPU = 1 << 0,
	DETAIL_TASK = 1 << 1,
	DETAIL_FUNCTION = 1 << 2,
	DETAIL_INSTRUCTION = 1 << 3, /* `address` and the blame; implies the function */
	DETAIL_DATA = 1 << 4,
	DETAIL_TIME = 1 << 5,
	DETAIL_STACK = 1 << 6,
	DETAIL_DATA_SOURCE = 1 << 7,
	DETAIL_COMM = 1 << 8, /* of the task, only its name */
	DETAIL_HOST = 1 << 9,
	DETAIL_ADDRESS = 1 << 10, /* with DETAIL_DATA: all of the data address, wherever it is */
	DETAIL_MOMENT = 1 << 11,  /* the exact time, of samples that have a data address */
	DETAIL_LINES =
		1 << 12, /* tells none apart, but with DETAIL_DATA fills each one's `lines` */
	DETAIL_RECORDING = 1 << 13,
};

enum {
	CACHE_LINE = 64,
	MOST_RECORDINGS = UINT16_MAX,
};

/*
 * Marks a data address outside any binary. Without DETAIL_ADDRESS, only its place in its line is
 * kept. With it, an address in shared memory is an offset in `data_binary`.
 */
#define DATA_ELSEWHERE BIT(63)

struct cell_key {
	uint64_t address;      /* as sampled, in the function's binary */
	uint64_t data_address; /* in `data_binary`; or see DATA_ELSEWHERE; or 0 if unknown */
	uint64_t time;	       /* the start of its slice */
	uint64_t data_source;
	uint32_t function;
	uint32_t task;
	uint32_t cpu;
	uint32_t stack;	      /* of the callers, or NO_ID */
	uint32_t data_binary; /* or NO_ID */
	uint16_t host;
	uint16_t recording;
	/* With DETAIL_INSTRUCTION and DETAIL_DATA: a function, and the last byte of its call. */
	uint32_t caller;
	uint32_t caller_offset; /* 0 if the call is not known */
	int32_t blame_offset;
	uint8_t event;
	uint8_t blame; /* enum blame */
	uint8_t mode;  /* enum cpu_mode */
	uint8_t flags; /* enum site_flag */
};

static inline uint64_t cell_blamed_address(const struct cell_key *cell)
{
	return cell->address + (blame_names_instruction(cell->blame) ? cell->blame_offset : 0);
}

static inline struct location_key cell_blamed_location(const struct cell_key *cell)
{
	return (struct location_key){ cell_blamed_address(cell), cell->function };
}

static inline uint64_t cell_data_address(const struct cell_key *cell)
{
	/* The top bits of an address are all the same. */
	return cell->data_address & BIT(62) ? cell->data_address
					    : cell->data_address & ~DATA_ELSEWHERE;
}

static inline bool cell_data_is_shared(const struct cell_key *cell)
{
	return cell->data_binary != NO_ID && cell_data_address(cell) != cell->data_address;
}

struct cost {
	uint64_t samples;
	uint64_t period;
	/* The sum of the latencies, in cycles; kept with DETAIL_DATA or its source. */
	uint64_t weight;
	/*
	 * Of memory events only. For the timer's three, nanoseconds, with a tick that is in two of
	 * them counted once. For PEBS and IBS, each sample's period times its latency.
	 */
	uint64_t time;
	uint64_t miss;	  /* the part of `time` that was a wait beyond L2 */
	uint64_t unknown; /* the part that may have been, for all that the timer's samples tell */
};

static inline void cost_add(struct cost *sum, struct cost more)
{
	sum->samples += more.samples;
	sum->period += more.period;
	sum->weight += more.weight;
	sum->time += more.time;
	sum->miss += more.miss;
	sum->unknown += more.unknown;
}

static inline double percent_of(uint64_t part, uint64_t whole)
{
	return whole ? 100.0 * (double)part / (double)whole : 0;
}

struct cell {
	struct cell_key key;
	struct cost cost;
	struct line_set *lines; /* of a memory event's samples */
};

typedef KEY_TABLE(struct cell) cell_table;

/* Takes the cell's lines. */
void cells_merge(cell_table *cells, struct cell *cell);
void cells_free(cell_table *cells);

/* One input file. */
struct recording {
	const char *name;
	property_vector properties; /* printable */
	uint64_t samples;	    /* that were read, filtered or not */
	uint64_t lost;
	uint64_t throttles;
	/* As in struct batch_totals. */
	uint64_t dropped;
	uint64_t command_time;
	uint64_t sampled_time;
	uint64_t first_time; /* of a sample; known only if times were read */
	uint64_t last_time;
	char *damage; /* what is wrong with it, in words; NULL if it is whole */
};

struct recorded_chunk {
	byte_buffer payload;
	uint32_t recording;
};

struct profile {
	struct catalog catalog;
	cell_table cells;
	struct cost totals[MAX_EVENTS];
	uint64_t cut_stacks; /* counted only with DETAIL_STACK */
	struct miss_support miss_support;
	VECTOR(struct recording) recordings;
	VECTOR(struct recorded_chunk) packs, excerpts;
};

void profile_free(struct profile *profile);
void profile_add_to_totals(struct profile *profile, const struct cell *cell);
/* Whether its memory events are the timer's, so that `miss` is an estimate. */
bool profile_estimates_misses(const struct profile *profile);
/* Whether the event is one of those that make the run's time. */
bool profile_counts_as_time(const struct profile *profile, size_t event);
/* `costs`, which has an item for each event, added up over those. */
struct cost profile_busy(const struct profile *profile, const struct cost *costs);
/* Over all events. */
uint64_t profile_samples(const struct profile *profile, const struct cost *costs);
bool profile_is_complete(const struct profile *profile);
/* The recordings' counts, added up. */
struct recording profile_overall(const struct profile *profile);
/* "" if it has none. */
const char *recording_property(const struct recording *recording, const char *name);
/* In seconds since 1970; 0 if it is not known. */
uint64_t recording_start(const struct recording *recording);
