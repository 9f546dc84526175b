/* late_names: names what the recorder could not: from files found since, and from late JIT maps. */
#pragma once

#include "report/code/code.h"

void late_names_apply(struct profile *profile, struct code_index *code);
