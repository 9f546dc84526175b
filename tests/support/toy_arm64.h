/*
 * toy_arm64: a port for the few arm64 instructions that are least like x86-64's: ldr, ldp and stp
 * with any indexing, add with a shifted register, cbz and ret. Its other hooks are NULL.
 */
#pragma once

#include "common/arch/arch.h"

enum {
	ARM64_FP = 29,
	ARM64_LR,
	ARM64_SP,
};

extern const struct arch toy_arm64;
