/* objects: finds variables by address: in the stack frame, the binary, or thread-local storage. */
#pragma once

#include "report/recovery/facts.h"
#include "report/recovery/values.h"

/* A variable, or a piece of one, in the stack frame. */
struct stack_object {
	struct value address; /* of the piece */
	const struct placement *placement;
	struct type *temporary; /* what is there, if the placement only points to it; or NULL */
	int64_t furthest_end;	/* of this and all before it that have its root */
};

struct stack_objects {
	struct stack_object *at; /* a vector, by address */
	size_t count, capacity;
};

enum stack_query {
	WHOLE_VARIABLES,
	PIECES,		 /* those too */
	DECLARED_PIECES, /* the same by RULE_UNDECLARED, which has to read the line table */
};

static inline bool placement_is_in_register(const struct placement *placement)
{
	return !placement->in_memory && is_register(placement->anchor) &&
	       placement->time == ANCHOR_NOW;
}

/* What a placement's anchor and addend come to at instruction `index`. */
struct value placement_value(const struct analysis *analysis, const struct placement *placement,
			     uint32_t index);
void objects_find_on_stack(struct analysis *analysis);
/* `index` NO_ID means at any time. */
void objects_on_stack(const struct analysis *analysis, struct value address, uint32_t index,
		      enum stack_query query, struct fact_set *facts);
/* Whether a variable is at `address` for all its scope, as in unoptimised code. */
bool objects_own_slot(const struct analysis *analysis, struct value address);
void objects_static(const struct analysis *analysis, struct value address, struct fact_set *facts);
/* Whether a load from `address` gives ROOT_PER_CPU. */
bool objects_hold_per_cpu_base(const struct analysis *analysis, struct value address);
