/*
 * facts: statements of the form "this address is so many bytes into an object of this type", and
 * how they combine.
 */
#pragma once

#include "common/base/numbers.h"
#include "report/debuginfo/types/layout.h"
#include "report/recovery/rules.h"

enum fact_flag {
	FACT_IN_ARRAY = 1,	 /* its neighbours have the same type */
	FACT_ALONE = 2,		 /* they are known not to */
	FACT_ATTESTED = 4,	 /* a seed states it in the block at hand */
	FACT_TWO_WAY = 8,	 /* `stride` is added once or not at all */
	FACT_MAY_BE_MEMBER = 16, /* it may lie in a larger struct that nothing names */
	FACT_GUESSED = 32,	 /* it counts only for an access to just one member */
	FACT_CURSOR = 64,	 /* its bytes may be read as words: see RULE_WIDE_BYTES */
};

static inline bool may_be_lone_member(uint32_t flags)
{
	return flags & FACT_MAY_BE_MEMBER && !(flags & FACT_IN_ARRAY);
}

/* The address is `position` bytes into the object, plus an unknown multiple of `stride`. */
struct fact {
	struct type *type;
	const char *via; /* for a scalar: the member that pointed to it, or NULL */
	int64_t position;
	uint32_t stride;
	uint32_t flags; /* enum fact_flag */
};

enum {
	MOST_FACTS = 6
};

/* All true of the same address: a struct, say, and a member of it. */
struct fact_set {
	size_t count;
	struct fact at[MOST_FACTS];
	rule_set rules; /* those that made or dropped facts in the last step; they decide nothing */
};

#define each_fact(fact, set)                                                                       \
	for (__typeof__(*(set)->at) *fact = (set)->at; fact < (set)->at + (set)->count; fact++)

/* That the address is `position` bytes into a `type`. An array becomes its element. */
struct fact fact_make(struct type *type, int64_t position, uint32_t flags);
/* About the address that the pointer holds. It must have a pointee. */
struct fact fact_from_pointer(const struct loaded_pointer *pointer);
/* The same fact, for an address that is `distance` plus some multiple of `stride` further on. */
struct fact fact_moved(struct fact fact, int64_t distance, uint64_t stride, rule_set *rules);
/* The same fact, for an address that is either its own or `distance` further on. */
struct fact fact_forked(struct fact fact, uint64_t distance, rule_set *rules);

void fact_set_add(struct fact_set *set, struct fact fact);
void fact_set_add_by(struct fact_set *set, struct fact fact, enum rule rule);
void fact_set_add_moved(struct fact_set *set, const struct fact_set *more, int64_t distance,
			uint64_t stride);
/* Unless it has nothing else. */
void fact_set_drop_guesses(struct fact_set *set);
bool fact_set_equal(const struct fact_set *a, const struct fact_set *b);
/* Keeps what is true of both addresses. `in_loop` if `other` comes by a back edge. */
void fact_set_meet(struct fact_set *set, const struct fact_set *other, bool in_loop);

static inline uint64_t magnitude(int64_t number)
{
	return number < 0 ? 0 - (uint64_t)number : (uint64_t)number;
}
