/* function_parts: the symbols among which a compiler has split one function, such as f and f.cold.
 */
#pragma once

#include "common/binary/binary.h"

enum {
	MOST_PARTS = 8
};

/* By a direct jump or call. */
bool function_leads_into(struct binary *binary, const struct symbol *from, const struct symbol *to);
/* By name, and by a jump between them, since static functions may share a name. */
bool function_has_cold_part(struct binary *binary, const struct symbol *function,
			    const struct symbol *part);
/*
 * Lists the symbol whose instructions are `own`, and then those that may jump into the middle of
 * it. Returns how many.
 */
size_t function_parts_find(struct binary *binary, const instruction_vector *own,
			   const struct symbol *parts[MOST_PARTS]);
