/*
 * clashes: the moments at which one thread took a cache line from another. Touches are searched a
 * window at a time, so memory follows the lines that clash and not the samples. A clash that
 * straddles two windows is missed.
 */
#pragma once

#include "report/views/contention/touches.h"

struct clashing_line {
	struct line_key key;
	uint64_t clashes;
	uint64_t overlapping; /* of those, between threads that share a written byte */
	bool has_writes;
	uint64_t named_offsets; /* a bit for each at which a global was sought */
	const char *global;	/* the first that a clash was on; or NULL */
};

struct clashes {
	KEY_TABLE(struct clashing_line) lines;
	uint64_t touches;    /* on any line */
	struct cost repeats; /* of the stores that are the second half of a touch */
	/* Of all samples with an address, whatever the filters keep. */
	uint64_t first_time;
	uint64_t last_time;
};

/* Replays the recordings. `clashes` must be zeroed; the caller frees its `lines`. */
struct error *clashes_find(struct clashes *clashes, struct touches *touches);
