/*
 * jit_space: which function a JIT compiler had at an address, and when. A later one replaces what
 * it overlaps. A zeroed space is empty.
 */
#pragma once

#include "common/binary/symbol_table.h"
#include "common/resolver/jit/jit_dump.h"

struct jit_function {
	struct symbol symbol;
	struct dump_extent code, frames; /* empty unless it is from a jitdump */
	uint64_t time;			 /* from which it was there, or 0 */
	uint64_t number;		 /* of earlier additions */
	/* For the caller's use. */
	bool is_excerpted;
	bool is_overwritten;
};

/* What later functions have left of one, or have taken. */
struct jit_piece {
	uint64_t start, end;
	struct jit_function *function;
	uint64_t until; /* for one that was taken */
};

struct jit_space {
	struct arena arena;
	void *pieces;		       /* a tree for tsearch(); none overlap */
	VECTOR(struct jit_piece) past; /* in order of time */
	uint64_t additions;
	uint64_t replacements; /* at no known time */
};

/* If its time is 0, what it replaces is forgotten. Copies the name. */
void jit_space_add(struct jit_space *space, struct jit_function function);
/* NULL if there was none. It lasts as long as the space. */
struct jit_function *jit_space_find(const struct jit_space *space, uint64_t address, uint64_t time);
/* The first time after `time` at which a function is replaced, or UINT64_MAX. */
uint64_t jit_space_next_change(const struct jit_space *space, uint64_t time);
void jit_space_free(struct jit_space *space);
