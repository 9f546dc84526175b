/*
 * misses: estimates, from their addresses, which of a timer's samples were waits beyond L2, and
 * gives each a level as PEBS would. One estimate is rough; sums of them are what it is for.
 */
#pragma once

#include "common/base/key_table.h"
#include "common/model/batch.h"

/* For a recording that doesn't say. Current servers have half that to twice that. */
#define USUAL_L2_SIZE (1 << 20)

/* How far the estimates can be trusted. Sums of several can be added. */
struct miss_support {
	uint64_t time;
	uint64_t cold_time; /* of the accesses that were taken for misses by their lines */
	/* How many pairs of the latter would have shared a line, if they had just fitted in L2. */
	double expected_repeats;
	double repeats_if_one_thread;
};

/* Adds `eighths` of `more`. */
static inline void miss_support_add(struct miss_support *sum, struct miss_support more,
				    unsigned eighths)
{
	sum->time += more.time * eighths / 8;
	sum->cold_time += more.cold_time * eighths / 8;
	sum->expected_repeats += more.expected_repeats * eighths / 8;
	sum->repeats_if_one_thread += more.repeats_if_one_thread * eighths / 8;
}

/*
 * Fills COLUMN_DATA_SOURCE for the samples of the timer's memory events. The batches follow each
 * other in one recording, and have the columns of tally_columns_for_events().
 */
struct miss_support misses_estimate(struct batch *batches, size_t count, uint64_t l2_size);

static inline uint64_t space_of_task(const struct batch_task *task)
{
	return hash_mix(hash_mix(1, (uint64_t)task->pid << 32 | task->generation), task->execs);
}

/* The same for one byte, whichever process accesses it, and at whatever address. */
struct memory_place {
	uint64_t space; /* a hash of the address space or of the shared memory; 0 for the kernel */
	uint64_t address;
};

/* By its address or its stand-in; zeros if it has neither. */
struct memory_place place_of_sample(const struct batch *batch, size_t sample);
/*
 * A number for its cache line, or 0 if it is not known. The low six bits are the line's place in
 * its page, and the others stand for the page.
 */
uint64_t line_of_place(struct memory_place place);
