/* early_access: RULE_EARLY_ACCESS. */
#pragma once

#include "report/recovery/objects.h"

/* Adds a guess, for a root that has no facts where it is used. */
void early_access_add_fact(struct analysis *analysis, uint32_t root, struct fact_set *facts);
