/* perf_registers: bits of x86-64's register masks, as in the kernel's <asm/perf_regs.h>. */
#pragma once

#include "common/base/macros.h"

enum {
	REG_BIT_DX = 3,
	REG_BIT_SI = 4,
	REG_BIT_DI = 5,
	REG_BIT_FLAGS = 9,
	REG_BIT_R8 = 16,
	REG_BIT_COUNT = 24,
};

#define REGS_FOR_BLAME BIT(REG_BIT_FLAGS)
/* ax to flags, and r8 to r15. */
#define REGS_FOR_ADDRESSES (UINT64_C(0x3ff) | UINT64_C(0xff) << REG_BIT_R8)
