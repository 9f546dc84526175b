/* rings: one buffer for each CPU, shared by all its events, and the copying of records out of it.
 */
#pragma once

#include "common/base/buffer.h"
#include "common/resolver/stack_ends.h"
#include "record/counters/counters.h"

struct ring {
	struct perf_event_mmap_page *control; /* the data follows, a page later */
	int fd;
	int cpu;
	bool only_tracks; /* its CPU is not sampled */
};

/* A zeroed set has no rings. */
struct rings {
	VECTOR(struct ring) all;
	size_t pages;		     /* of data, in each */
	struct record_parser parser; /* only if samples have windows to trim */
	struct stack_ends stack_ends;
	bool came_near_full; /* one has had less room than the largest record needs */
};

/* With `pages` 0, chooses a size from the rate, and settles for less if it must. */
struct error *rings_map(struct rings *rings, const struct counters *counters, size_t pages);
/* Takes one that is laid out as the kernel's are, for all CPUs. */
void rings_adopt(struct rings *rings, struct perf_event_mmap_page *control, size_t pages);
void rings_free(struct rings *rings);
size_t rings_count_sampled(const struct rings *rings);

static inline bool rings_have_stacks(const struct rings *rings)
{
	return rings->parser.first;
}

/* Appends the whole records that are waiting in one ring. */
void rings_take(struct rings *rings, size_t index, byte_buffer *records);
