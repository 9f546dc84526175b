/*
 * jit_map: the names that a JIT compiler gives its code, in lines of "START SIZE NAME" that it
 * appends to /tmp/perf-PID.map as it runs.
 */
#pragma once

#include "common/base/buffer.h"
#include "common/resolver/jit/jit_space.h"

/* Where a process's map is, and what it takes to believe it. */
struct jit_source {
	int folder;   /* a descriptor for the process's /tmp, which the map takes; or -1 */
	uint32_t pid; /* as the process knows itself */
	uint32_t owner;
	uint64_t not_before; /* an older file is left from an earlier process; on the real-time
				clock */
	uint64_t born_by;    /* a file made after this belongs to a later process; or 0 */
};

struct jit_map;

/* The names go to `space`. */
struct jit_map *jit_map_create(struct jit_source source, struct jit_space *space);
void jit_map_destroy(struct jit_map *map);
/* Reads what is new. `is_last` takes an unfinished line too. */
void jit_map_update(struct jit_map *map, bool is_last);
/* Takes the next piece of the file's text. */
void jit_map_parse(struct jit_map *map, const char *text, size_t size, bool is_last);
