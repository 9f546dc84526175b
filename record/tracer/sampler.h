/* sampler: the life of the sampling process. At each tick, it stops the threads that are running.
 */
#pragma once

#include "record/tracer/link.h"

/* For struct command_keeper. `context` is the link. */
_Noreturn void sampler_run(void *context, pid_t command, int channel);
