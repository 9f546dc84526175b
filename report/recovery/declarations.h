/* declarations: tells by source lines where debug info has a variable before it exists. */
#pragma once

#include "report/recovery/values.h"

/* RULE_UNDECLARED: whether the variable is declared after the source of instruction `index`. */
bool declarations_is_later(const struct analysis *analysis, const struct placement *placement,
			   uint32_t index);
/* RULE_UNASSIGNED: whether Go's variable has been given the `value` that it has at `index`. */
bool declarations_is_assigned(const struct analysis *analysis, const struct placement *placement,
			      struct value value, uint32_t index);
/* RULE_UNDECLARED, for a slot that is aligned at run time, and so is not in the frame. */
bool declarations_is_early_use(const struct analysis *analysis, struct value address,
			       uint32_t index);
