/*
 * untyped_arguments: finds the casts that span a call, where a struct is passed as `void *` and the
 * callee reads it as something else. A zeroed one is empty.
 */
#pragma once

#include "report/debuginfo/types/ties.h"

struct untyped_argument {
	uint64_t function; /* the callee's entry point */
	uint32_t reg;
	struct spot spot; /* what it is taken to point to; a callee may know no type */
	uint64_t reach;	  /* in a callee: the end of an access through it */
};

struct untyped_arguments {
	VECTOR(struct untyped_argument) passed;
	VECTOR(struct untyped_argument) used;
};

/* Empties `from`. */
void untyped_arguments_move(struct untyped_arguments *to, struct untyped_arguments *from);
/* Ties what callees reach of a struct that they don't know. Empties `arguments`. */
void untyped_arguments_tie(struct untyped_arguments *arguments, tie_vector *ties);
