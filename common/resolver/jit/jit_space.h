/*
 * jit_space: which function a JIT compiler had at an address, and when. A later one replaces what
 * it overlaps. A zeroed space is empty.
 */
#pragma once

#include "common/binary/symbol_table.h"
#include "common/resolver/jit/jit_dump.h"

struct jit_function {
	struct symbol symbol;
	const struct jit_dump *dump; /* NULL if it is from a perf map */
	struct dumped_parts parts;
	uint64_t time;	 /* from which it was there, or 0 */
	uint64_t number; /* of earlier additions */
	bool is_inherited;
	bool is_contested; /* another had its place, and nothing says when */
	bool is_withdrawn;
	/* For the caller to set. */
	uint64_t last_named; /* the time of the last sample that was given its name, or 0 */
	bool is_excerpted;
	bool is_overwritten;
};

/* What later functions have left of one, or have taken. */
struct jit_piece {
	uint64_t start, end;
	struct jit_function *function;
	uint64_t sure_until, until; /* for one that was taken: at some time between these */
};

struct jit_space {
	struct arena arena;
	void *pieces;		       /* a tree for tsearch(); none overlap */
	VECTOR(struct jit_piece) past; /* in order of time */
	uint64_t additions;
	uint64_t replacements; /* at no known time */
	/* What is now added with no time came between these, or they are 0. The caller sets them.
	 */
	uint64_t last_read, this_read;
	struct jit_function *unsure; /* contested; it stands for a piece while it is being taken */
	/* All is added after the samples were taken, so the order says nothing about those. */
	bool is_hindsight;
	/* These gave their names to samples that may be of their successors. The caller clears it.
	 */
	VECTOR(const struct jit_function *) withdrawn;
};

/* If there is no time at all, what it replaces is forgotten. Copies the name. */
void jit_space_add(struct jit_space *space, struct jit_function function);
bool jit_space_is_vacant(const struct jit_space *space, uint64_t start, uint64_t end);
/* NULL if there was none. It lasts as long as the space. */
struct jit_function *jit_space_find(const struct jit_space *space, uint64_t address, uint64_t time);
/* The first time after `time` at which a function is replaced, or UINT64_MAX. */
uint64_t jit_space_next_change(const struct jit_space *space, uint64_t time);
void jit_space_free(struct jit_space *space);
