/* equations: how the facts about each kind of root follow from those about its operands. */
#pragma once

#include "report/recovery/solver.h"

/* From the operands' solutions as they now are. Undecided if those that it needs are. */
struct solution equations_solve(struct analysis *analysis, const struct root *root);
