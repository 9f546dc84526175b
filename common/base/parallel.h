/* parallel: runs independent jobs on all the cores that the process may use. */
#pragma once

#include "common/base/macros.h"

/* Fewer under a memory cap, since each thread needs room to work in. */
size_t parallel_core_count(void);
/* Calls job(context, i) for each i below `count`, in order of starting, and waits for them all. */
void parallel_for(size_t count, void (*job)(void *context, size_t index), void *context);
