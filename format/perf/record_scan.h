/* record_scan: goes through the records of a perf.data in file order, and unpacks compressed ones.
 */
#pragma once

#include "format/perf/perf_file.h"

struct record_visitor {
	void *context;
	void (*take)(void *context, const void *record);
	/* Takes the memory of the unpacked records that it was just given. */
	void (*adopt)(void *context, void *memory);
	/* After each pass of perf's over its rings, if all went to one file. May be NULL. */
	struct error *(*end_round)(void *context, const struct cursor *position);
	const char **damage; /* set, if there is any */
};

/* Fails only if `end_round` does. */
struct error *record_scan(const struct perf_file *file, struct record_visitor visitor);
