/* escapes: which stack slots a call may change. See RULE_ESCAPED_SLOT. */
#pragma once

#include "report/recovery/values.h"

/* Fills a zeroed set for each block: the slots whose address may be known by its end. */
void escapes_find(const struct analysis *analysis, struct slot_set *escaped);
