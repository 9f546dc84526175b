/* touches: each sampled access that has an address, ordered by cache line and then by time. */
#pragma once

#include "report/workspace/workspace.h"

enum memory_kind {
	MEMORY_PRIVATE,
	MEMORY_SHARED,
	MEMORY_KERNEL,
};

struct touch {
	const struct cell_key *cell;
	enum memory_kind memory;
	uint64_t space; /* the recording; for private memory, the process and which of its programs
			 */
	uint32_t tid;
	bool loads;
	bool stores;
	bool is_hitm;
	struct cost cost;
	/* Set by touches_find_clashes(). */
	bool clashes;
	uint64_t bytes; /* a bit for each in the line */
};

typedef VECTOR(struct touch) touch_vector;

/* Returns the cost of all memory accesses, with or without an address. */
struct cost touches_collect(struct workspace *workspace, touch_vector *touches);
bool touches_share_line(const struct touch *a, const struct touch *b);

struct clash_counts {
	uint64_t all;
	uint64_t overlapping; /* between threads that share a written byte */
};

/* For the touches of one line. Marks those that took part. */
struct clash_counts touches_find_clashes(struct workspace *workspace, struct touch *first,
					 size_t count);
