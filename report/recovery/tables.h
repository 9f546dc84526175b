/* tables: the arrays that a compiler makes, and that debug info says nothing of. */
#pragma once

#include "report/recovery/objects.h"

/* Whether the flow graph found one there. */
bool tables_is_jump_table(const struct analysis *analysis, uint64_t address);
/* By RULE_JUMP_TABLE or RULE_CONSTANT_TABLE, for a load that has no facts. */
void tables_add_fact(const struct analysis *analysis, struct value address,
		     struct access_shape shape, struct fact_set *facts);
