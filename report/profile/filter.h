/* filter: which cells to show. What it hides still counts in the totals. A zeroed one shows all. */
#pragma once

#include "report/profile/profile.h"

struct filter {
	string_vector comms;
	string_vector dsos;
	string_vector symbols;
	u32_vector pids;
	u32_vector tids;
	/*
	 * Further code that `symbols` stand for, which only the binaries can tell: where they were
	 * inlined, and at address 0 each function that is shown under another of its names.
	 */
	KEY_SET(struct location_key) symbol_places;
};

/* `to` must be zeroed. */
void filter_copy(struct filter *to, const struct filter *from);
void filter_free(struct filter *filter);
/* As enum detail. */
unsigned filter_details(const struct filter *filter);
/* `function` is the cell's own, or one in its stack. */
bool filter_keeps(const struct filter *filter, struct catalog *catalog, const struct cell_key *cell,
		  uint32_t function);
bool filter_function_matches(const char *pattern, struct catalog *catalog, uint32_t function);
bool filter_binary_matches(const char *pattern, struct catalog *catalog, uint32_t binary);
