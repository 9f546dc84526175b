/*
 * jit: one process's anonymous code: its names, from a perf map and a jitdump, and a copy of the
 * bytes that unwinding needs. Compilers write a jitdump through a large buffer, so the bytes come
 * from the process's memory while that is there.
 */
#pragma once

#include "common/resolver/jit/jit_excerpt.h"
#include "common/resolver/jit/jit_map.h"
#include "common/unwind/frame_rule.h"

/* Sampled, but with no name yet. */
struct nameless_address {
	uint64_t key;
	uint64_t first_time, last_time;
	bool named;
};

/* The parent's anonymous code, as it was at a fork. */
struct jit_heritage {
	struct jit *jit; /* shared */
	uint64_t time;
	uint64_t count; /* of its names */
	VECTOR(struct address_range) mappings;
};

struct jit {
	const struct arch *arch;
	struct jit_space space;
	struct jit_map *map;
	struct jit_dump dump;
	struct binary *copy; /* whose file has the code at its addresses, and zeros elsewhere */
	int memory;	     /* the process's, or -1 */
	KEY_TABLE(struct copied_page {
		uint64_t key;
		uint64_t round;
		uint64_t hash; /* 0 if it could never be read */
	}) pages;
	size_t next_checked; /* of those */
	KEY_TABLE(struct nameless_address) nameless;
	struct jit_excerpt pending;
	struct v8_lines v8;
	uint64_t time;	/* the resolver's */
	uint64_t round; /* in which the files were last read */
	uint64_t next_change;
	bool is_stale; /* earlier answers may no longer hold; the caller clears it */
	struct jit_heritage *heritage; /* or NULL */
	unsigned users;
};

/* Takes the descriptors. */
struct jit *jit_create(const struct arch *arch, struct jit_source source, int memory);
/* Each of these is matched by a jit_destroy(). */
struct jit *jit_share(struct jit *jit);
void jit_destroy(struct jit *jit);
void jit_heritage_destroy(struct jit_heritage *heritage);
/* Reads what the files have gained. */
void jit_update(struct jit *jit, bool is_last);
void jit_move_time(struct jit *jit, uint64_t time);
/* Its name is NULL if there is none; or unless `is_last`, if a later record is awaited. */
struct symbol jit_name(struct jit *jit, uint64_t address, uint64_t time, bool is_last);
/* The one whose name that is, at the present time; or NULL. */
struct jit_function *jit_function_at(struct jit *jit, uint64_t address);
/* Compares the function there with memory. True if it has just been found to be gone. */
bool jit_finds_overwritten(struct jit *jit, uint64_t address);
/* After jit_frame_rule(): whether the bytes there could have been read, but were not. */
bool jit_lacks_code(const struct jit *jit, uint64_t address);
/* From its table, if the jitdump has one. Otherwise FRAME_UNKNOWN, with its code now in `copy`. */
struct frame_rule jit_frame_rule(struct jit *jit, uint64_t address);
