/*
 * callgrind_file: what a file in the Callgrind Format says that each instruction did itself, with
 * all its parts added up. The format is described in valgrind's manual. Knows nothing of binaries.
 */
#pragma once

#include "common/base/string_table.h"
#include "common/model/batch.h"
#include "format/input.h"

/* The caches that were simulated, in words. */
#define PROPERTY_D1_CACHE "D1-cache"
#define PROPERTY_LL_CACHE "LL-cache"

/*
 * callgrind charges code that it skips, such as a PLT stub, to the call or jump that led there. It
 * does so on a second line for that address, which only its position tells from the first.
 */
enum callgrind_line {
	LINE_OWN,
	LINE_REPEATED,	 /* after a line for the same address, and before no call */
	LINE_AFTER_CALL, /* after a call from the same address, and before no other */
};

struct callgrind_place {
	struct {
		const char *object;   /* its path; "" if callgrind knew of none */
		const char *function; /* see callgrind_function_name() */
		uint64_t address;     /* as linked; with no object, in memory */
		uint32_t task;
		uint32_t kind; /* enum callgrind_line */
	} key;
	uint32_t line; /* in the source, or 0 */
	uint32_t last_count;
};

/* One of a place's counts. None is zero. */
struct callgrind_count {
	uint64_t value;
	uint32_t event;
	uint32_t earlier; /* or NO_ID */
};

/* Where a call went. */
struct callgrind_entry {
	const char *object;
	const char *function;
	uint64_t address;
};

struct callgrind_task {
	uint32_t pid;
	uint32_t thread; /* valgrind's number for it, from 1; 0 for all together */
};

struct callgrind_event {
	const char *name;
	uint64_t total;
};

struct callgrind_file {
	struct string_table strings;
	property_vector properties;
	VECTOR(struct callgrind_event) events;
	KEY_SET(struct callgrind_task) tasks;
	KEY_TABLE(struct callgrind_place) places;
	VECTOR(struct callgrind_count) counts;
	KEY_SET(struct callgrind_entry) entries;
	char *damage; /* what is wrong with it, in words; NULL if it is whole */
};

/* Whether a file begins like callgrind's or cachegrind's. */
bool callgrind_file_begins(struct cursor start);
bool callgrind_file_is_next(struct input *input);
/* `file` must be zeroed. Damage is no error: what is sound is kept. */
struct error *callgrind_file_read(struct callgrind_file *file, struct input *input);
void callgrind_file_free(struct callgrind_file *file);

/* The id of that event, or NO_ID. */
uint32_t callgrind_file_event(const struct callgrind_file *file, const char *name);

#define each_count(count, file, place)                                                             \
	for (struct callgrind_count *count = callgrind_count_at(file, (place)->last_count); count; \
	     count = callgrind_count_at(file, count->earlier))

static inline struct callgrind_count *callgrind_count_at(const struct callgrind_file *file,
							 uint32_t id)
{
	return id == NO_ID ? NULL : &file->counts.at[id];
}
