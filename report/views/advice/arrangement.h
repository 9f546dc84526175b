/* arrangement: a struct's members in some order, placed as an x86-64 C compiler would. */
#pragma once

#include "report/debuginfo/types/ties.h"
#include "report/profile/profile.h"

struct placed_member {
	const struct member *member;
	uint64_t period;
	uint64_t users; /* the same for falsely shared members that the same threads use; else 0 */
	size_t group;	/* the same, but counted from 1 */
	enum bond bond; /* to the member before it */
	bool starts_line;    /* it is given an attribute to that end */
	uint64_t lent_bytes; /* of a base class's padding, which later members may use */
	uint64_t first_bit;
};

struct arrangement {
	const struct type *type;
	VECTOR(struct placed_member) members;
	bool fills_lines; /* the struct is given that attribute */
	bool keeps_end;	  /* its last block must stay last */
	uint64_t size;
	uint64_t alignment;
};

void arrangement_free(struct arrangement *arrangement);
/* Base classes and the vtable pointer, which the compiler places. */
bool member_is_implicit(const struct member *member);
/* Without any attribute on a member of that type. */
uint64_t natural_alignment(const struct type *type);
uint64_t member_alignment(const struct member *member);
/* Where it would begin, and end, after `bit`. */
uint64_t member_first_bit(const struct placed_member *placed, uint64_t bit);
uint64_t member_end_bit(const struct placed_member *placed);
/* Sets each `first_bit`, the size and the alignment. */
void arrangement_place(struct arrangement *arrangement);
/* Whether that gave what the compiler did. A packed struct, for one, won't. */
bool arrangement_matches_type(const struct arrangement *arrangement);
/* The fewest cache lines that hold 90% of the cost, in an object that begins a line. */
uint64_t arrangement_hot_lines(const struct arrangement *arrangement);
