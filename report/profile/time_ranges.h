/* time_ranges: the argument of --time. */
#pragma once

#include "common/base/error.h"
#include "common/base/vector.h"

struct time_range {
	uint64_t first; /* both ends count */
	uint64_t last;
};

struct time_ranges {
	VECTOR(struct time_range) ranges;
	bool relative; /* in billionths of the recording's length, until time_ranges_anchor() */
};

/* "START,STOP" in seconds, or shares of the run: "10%-20%", "10%/2". Several may be given. */
struct error *time_ranges_parse(const char *text, struct time_ranges *ret);
void time_ranges_anchor(struct time_ranges *times, uint64_t first, uint64_t last);
bool time_ranges_contain(const struct time_ranges *times, uint64_t time);
/* How many of the nanoseconds from `start` up to `end` are in some range. */
uint64_t time_ranges_overlap(const struct time_ranges *times, uint64_t start, uint64_t end);
/* A length such as 100ms, 2s or 50us; plain numbers are nanoseconds. */
struct error *time_length_parse(const char *text, uint64_t *ret);
