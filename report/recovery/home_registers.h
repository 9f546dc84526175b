/* home_registers: seeds for a function that has no location lists. See RULE_HOME_REGISTER. */
#pragma once

#include "report/recovery/recovery.h"

/* Whether the compiler gave up tracking variables, so that their registers hold other things too.
 */
bool home_registers_apply(const struct analysis *analysis);
void home_registers_seed(struct analysis *analysis);
