/*
 * jit: one process's anonymous code: its names, from a perf map and a jitdump, and a copy of the
 * bytes that unwinding needs. Compilers write a jitdump through a large buffer, so the bytes come
 * from the process's memory while that is there.
 */
#pragma once

#include "common/binary/kernel/excerpt.h"
#include "common/resolver/jit/jit_map.h"
#include "common/unwind/frame_rule.h"

/* Sampled, but with no name yet. */
struct nameless_address {
	uint64_t key;
	uint64_t first_time, last_time;
	bool named;
};

struct jit {
	struct jit_space space;
	struct jit_map *map;
	struct jit_dump dump;
	struct binary *copy; /* whose file has the code at its addresses, and zeros elsewhere */
	int memory;	     /* the process's, or -1 */
	KEY_TABLE(struct copied_page {
		uint64_t key;
		uint64_t round;
	}) pages;
	KEY_TABLE(struct nameless_address) nameless;
	struct excerpt pending; /* sampled functions that a jitdump has */
	uint64_t time;		/* the resolver's */
	uint64_t round;		/* in which the files were last read */
	uint64_t next_change;
};

/* Takes the descriptors. */
struct jit *jit_create(struct jit_source source, int memory);
void jit_destroy(struct jit *jit);
/* Reads what the files have gained. True if earlier answers may no longer hold. */
bool jit_update(struct jit *jit, bool is_last);
/* The same, for the passing of time. */
bool jit_move_time(struct jit *jit, uint64_t time);
/* Its name is NULL if there is none. */
struct symbol jit_name(struct jit *jit, uint64_t address, uint64_t time);
/* From its table, if the jitdump has one. Otherwise FRAME_UNKNOWN, with its code now in `copy`. */
struct frame_rule jit_frame_rule(struct jit *jit, uint64_t address);
