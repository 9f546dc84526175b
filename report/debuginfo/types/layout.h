/* layout: which members of a type an access touches. Offsets may be negative for a wide access. */
#pragma once

#include "common/base/vector.h"
#include "report/debuginfo/types/type.h"

enum value_class {
	CLASS_ANY, /* a plain move can carry anything */
	CLASS_INTEGER,
	CLASS_FLOAT,
};

/* What the instruction gives away about the data. Has no padding, so that it can be in a key. */
struct access_shape {
	uint64_t bits; /* those that matter, from its first byte; 0 for all */
	uint32_t size;
	uint8_t value_class; /* enum value_class */
	uint8_t only_loads;  /* so the compiler may have narrowed it */
	uint16_t wraps_at;   /* the size of a struct from whose end it runs into the next; or 0 */
};

enum fit {
	FIT_NONE,   /* only padding, or outside the type */
	FIT_WIDE,   /* several members, or one and more besides */
	FIT_INSIDE, /* part of one scalar */
	FIT_SIZE,   /* just one scalar, but of the other class */
	FIT_EXACT,
};

/* A position in a type. If nothing follows it (`at_end`), a last array may run past its bounds. */
struct spot {
	struct type *type;
	int64_t offset;
	bool at_end;
};

struct member_hit {
	const struct member *member;
	struct spot spot; /* inside the member; inside an element, if that is an array */
};

typedef VECTOR(struct member_hit) member_hit_vector;

enum fit layout_fit(struct spot spot, struct access_shape shape);
/*
 * Appends the direct members that the access may touch: of a union, those that fit best.
 * An array comes twice if the access runs from one element into the next.
 */
void layout_members_hit(struct spot spot, struct access_shape shape, member_hit_vector *hits);
/* Whether the access takes a part of some scalar, and more besides. */
bool layout_cuts_scalar(struct spot spot, struct access_shape shape);
/* Whether an object of type `inner` starts at `spot`. */
bool layout_holds(struct spot spot, const struct type *inner);
bool layout_is_void_pointer(struct spot spot);
/* Whether the spot lies in an array of bytes, which may be the storage of anything. */
bool layout_is_storage(struct spot spot);
/* The offset of a last array that may run past the type's end, or -1. `strict` rules out [1]. */
int64_t layout_flexible_start(const struct type *type, bool strict);
/*
 * For a position that is `*offset` plus some multiple of `stride`: finds the one array in `type`
 * that it can be stepping through, and moves `*offset` into its first element.
 */
bool layout_find_array(struct type *type, uint64_t stride, int64_t *offset, int64_t *array_start);

struct loaded_pointer {
	struct type *pointee; /* NULL if it is not one pointer to a known type */
	struct type *owner;   /* the struct that has it as a member, or NULL */
	const char *member;
	bool to_array;
	bool past_end;
};

/* If a union has several pointers there, of which just one has a type, a struct: that.
 * Unless `size` is 0, only types of that size count. */
struct type *layout_only_struct_pointee(struct spot spot, uint64_t size);
/* What the eight bytes at `spot` point to. */
struct loaded_pointer layout_pointer_at(struct spot spot);

static inline int64_t floor_modulo(int64_t value, uint64_t modulus)
{
	int64_t rest = value % (int64_t)modulus;

	return rest < 0 ? rest + (int64_t)modulus : rest;
}
