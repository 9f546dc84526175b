/* rivals: tells from a process's program whether it will use ptrace itself. */
#pragma once

#include "common/base/macros.h"

/* Zero it at each exec. */
struct program_traits {
	bool is_known;
	bool traces_children; /* as gdb and strace do */
	bool checks_leaks;    /* LeakSanitizer attaches to all its threads */
};

/* Fills in `traits`, unless they are known, and returns them. */
struct program_traits rivals_inspect(uint32_t tid, struct program_traits *traits);
