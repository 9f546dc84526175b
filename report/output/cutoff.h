/*
 * cutoff: finds the least share from which the items of a list fit into their part of the page.
 * It is a round number, which the page can name. A zeroed one has no items.
 */
#pragma once

#include <stddef.h>

/* The bytes that each part of the page may take. With the scripts, they stay under 5 MB. */
enum page_room {
	ROOM_FOR_TABLE = 350000,
	ROOM_FOR_FLAME_GRAPH = 400000, /* upright, and again inverted */
	ROOM_FOR_CALLS = 250000,
	ROOM_FOR_RANGES = 400000, /* of the table, and again of each flame graph */
	ROOM_FOR_TYPES = 550000,
	ROOM_FOR_FUNCTIONS = 300000,
	ROOM_FOR_CODE = 750000,
	ROOM_FOR_COMPARISON = 250000,
};

enum {
	CUTOFF_STEPS = 19
};

struct cutoff {
	size_t bytes[CUTOFF_STEPS]; /* of the items that reach this step, and not the next */
};

void cutoff_add(struct cutoff *cutoff, double percent, size_t bytes);
/* In percent; 0 if all fit. */
double cutoff_least(const struct cutoff *cutoff, size_t room);
/* The round number after `percent`, which may be over 100. */
double cutoff_next(double percent);
