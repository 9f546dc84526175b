/*
 * convention: works out what a function's registers point to, by the rules for C of System V or
 * AAPCS64, or by Go's.
 */
#pragma once

#include "common/arch/arch.h"
#include "report/debuginfo/types/layout.h"

/* `prototype` is filled in. The counts start at zero. */
struct assignment {
	const struct convention *convention;
	struct prototype *prototype;
	size_t integers; /* registers taken so far */
	size_t vectors;
};

enum {
	LARGEST_IN_REGISTERS = 16
};

/*
 * Call this first, unless the result is void. False if it is not known whether a pointer to the
 * result comes before the arguments.
 */
bool convention_assign_result(struct assignment *taken, struct type *type);
/* False if it is not known which registers the argument takes. */
bool convention_assign_argument(struct assignment *taken, struct type *type);

/*
 * Go's rule: each scalar field takes a register, unless not all fit. Fills in `registers`, and not
 * the prototype.
 */
void convention_assign_by_field(struct assignment *taken, struct type *type,
				struct loaded_pointer *registers);
