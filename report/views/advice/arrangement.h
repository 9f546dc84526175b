/* arrangement: a struct's members in some order, placed as an x86-64 C compiler would. */
#pragma once

#include "report/debuginfo/types/ties.h"
#include "report/profile/profile.h"

enum {
	MOST_PARTS = 4
};

enum pin {
	PIN_NONE,
	PIN_FRONT,
	PIN_END,
};

struct placed_member {
	const struct member *member;
	uint64_t period;
	size_t rank;	/* the same for members that are used together, from 1; or 0 */
	bool is_used;	/* by some visit, however seldom */
	bool is_link;	/* a new pointer to the part that is split off; `member` is in no type */
	enum pin pin;	/* set by reorder() */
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
	bool fills_lines;  /* the struct is given that attribute */
	bool keeps_end;	   /* its last block must stay last */
	bool is_split_off; /* a new struct, for some of the type's members */
	bool is_compilers; /* the compiler chooses the order, as Rust's does */
	uint64_t size;
	uint64_t alignment;
};

/* A type in a new order, or split. The first part keeps its name. */
struct new_layout {
	struct arrangement parts[MOST_PARTS];
	size_t count;
	double saving;
};

void arrangement_free(struct arrangement *arrangement);
struct arrangement arrangement_copy(const struct arrangement *arrangement);
/* Leaves it with no parts. */
void new_layout_free(struct new_layout *layout);
/* Whether it is marked to end some false sharing. */
bool arrangement_parts_threads(const struct arrangement *arrangement);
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
