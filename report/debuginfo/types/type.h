/*
 * type: a data type, with typedefs and qualifiers peeled off, whatever described it.
 * All that a type holds by value is built with it; what it points to is built on demand.
 * Types belong to the debug_info that made them.
 */
#pragma once

#include "common/arch/instruction.h"
#include "common/base/lock.h"
#include "common/base/vector.h"

/* A type past these limits is opaque. */
#define MAX_TYPE_SIZE BIT(40)
enum {
	MAX_TYPE_DEPTH = 100,
	MAX_TYPE_WEIGHT = 1 << 18,
};

enum type_kind {
	TYPE_OPAQUE, /* void, or declared but not defined */
	TYPE_INTEGER,
	TYPE_FLOAT,
	TYPE_POINTER, /* or reference */
	TYPE_ARRAY,
	TYPE_STRUCT,
	TYPE_UNION,
	TYPE_FUNCTION,
};

/* What a struct's source has besides its list of members. Packs hold these values. */
enum type_source {
	SOURCE_IS_PLAIN,
	SOURCE_HAS_MORE, /* such as the definition of another type */
	SOURCE_IS_CXX,	 /* it may have methods and initialisers, which debug info leaves out */
};

struct member {
	const char *name;      /* "" if it has none; a base class has its class's */
	const char *type_name; /* as declared, typedefs and all */
	struct type *type;
	uint64_t offset;
	uint64_t size;	    /* of the bytes that it touches */
	uint16_t bit_size;  /* 0 unless it is a bitfield */
	uint8_t bit_offset; /* from `offset` */
	bool is_base;
	uint32_t declared_alignment; /* by an attribute; or 0 */
	const char *declaration;     /* in C, for such as a pointer to a function; else "" */
};

/* What a function's registers point to. NULL where that is not known. */
struct prototype {
	struct type *arguments[MOST_REGISTERS];
	struct type *result;
	bool result_is_past_end; /* see points_past_end */
	bool never_returns;
	/* For Go, in place of `result`: one for each register; or NULL. */
	const struct loaded_pointer *results;
	uint8_t role; /* enum routine_role */
};

/* A virtual method, or the offset of a virtual base class. */
struct vtable_entry {
	int64_t offset;
	const struct prototype *method;
	struct type *base;
};

struct type {
	enum type_kind kind;
	const char *name;  /* "struct node", "long int", "char[8]" */
	const char *alias; /* a typedef for it, or NULL */
	const char *bases; /* as declared, even the empty ones: "public A, private B"; or NULL */
	const char *declared_in; /* a file, or NULL */
	uint64_t size;
	uint64_t identity;	     /* equal for the same type from another unit or binary */
	uint32_t alignment;	     /* what any object of it can be counted on to have */
	uint32_t declared_alignment; /* by an attribute on it or on a member; or 0 */
	uint32_t weight;	     /* members, at all depths */
	uint32_t depth;
	uint32_t origin;  /* stands for the binary whose debug info described it */
	uint8_t source;	  /* enum type_source */
	bool is_byte;	  /* char and the like, which can stand for anything */
	bool is_sequence; /* its pointers lead into arrays, as a vector's do */
	bool hides_casts; /* its source has no local variables, which would show what holds it */
	bool points_past_end; /* its pointer is to the end of the object, as in Rust's HashMap */

	struct type *element;	/* of an array */
	uint64_t count;		/* 0 if flexible */
	struct member *members; /* by offset */
	size_t member_count;

	/* Read on demand: see type_pointee(), type_prototype() and type_vtable_entry(). */
	void (*complete)(struct type *type);
	void *completion_context;
	pthread_mutex_t *completion_lock; /* its source's, which is recursive */
	bool is_completing;
	struct type *pointee;
	const struct prototype *prototype;
	struct vtable_entry *vtable;
	size_t vtable_size;
};

typedef VECTOR(struct type *) type_vector;

static inline bool type_is_aggregate(const struct type *type)
{
	return type->kind == TYPE_STRUCT || type->kind == TYPE_UNION;
}

static inline bool type_same(const struct type *a, const struct type *b)
{
	return a->identity == b->identity;
}

/* Tells pointers and scalars apart too, as type_same() does not. Either may be NULL. */
bool type_same_with_name(const struct type *a, const struct type *b);
/* Directly or not. They lie after its members, and are not among them. */
bool type_has_virtual_bases(const struct type *type);
/* Its size, less that of a base class's own virtual bases, which lie elsewhere. */
uint64_t member_own_size(const struct member *member);
/* NULL if it is opaque or empty, or an array of such. */
struct type *type_if_sized(struct type *type);
/* Makes it a bitfield that begins at bit `first` of its struct. */
void member_place_bits(struct member *member, uint64_t first, uint64_t bit_size);
/* A member of unknown size takes the room up to the next. */
void type_give_room_to_opaque_members(struct type *type);
/* Derives the identity, alignment, weight and depth from the rest. `salt` tells namesakes apart. */
struct type *type_finish(struct type *type, uint64_t salt);
/*
 * NULL for a pointer to something opaque or empty. A collection whose pointer is untyped gives its
 * element, and any other struct NULL.
 */
struct type *type_pointee(struct type *pointer);
const struct prototype *type_prototype(struct type *function);
/* What lies at `offset` in the table that an object's first word points to, or NULL. */
const struct vtable_entry *type_vtable_entry(struct type *class, int64_t offset);
/* For a binary whose debug info may have none. The caller frees it. */
struct type *type_new_char(uint32_t origin);
/* The innermost element of an array; any other type itself. */
struct type *type_element(struct type *type);
