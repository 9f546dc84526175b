/* named_entries: where a call of a symbol may land. */
#pragma once

#include "common/binary/binary.h"

/*
 * Appends the address of each function of that name. For an IFUNC, appends those of the variants
 * that its resolver chooses among, which in a stripped library have no names of their own.
 */
void named_entries_find(struct binary *binary, const char *name, u64_vector *entries);

/* Appends the variants that a jump may reach, if it is through the slot of a local IFUNC. */
void named_entries_of_jump(struct binary *binary, const struct instruction *jump,
			   u64_vector *entries);
