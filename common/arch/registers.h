/* sampled_registers: from the kernel's order of x86-64 registers to ours. */
#pragma once

#include "common/flow/step_back.h"

/* `words` has one for each bit of `mask`. If it is NULL, nothing is known. */
void sampled_registers(const void *words, uint64_t mask, struct registers *ret);
