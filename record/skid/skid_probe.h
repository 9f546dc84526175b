/*
 * skid_probe: finds out which instruction a timer reports, by sampling a loop that does little but
 * wait for one load. That takes about 30 ms of CPU time for each kind of core.
 */
#pragma once

#include "common/arch/timer_skid.h"
#include "record/counters/machine.h"

/* Uses the machine's sampler. The caller frees `evidence`, which says in a line what was seen. */
enum timer_skid skid_probe(const struct machine *machine, char **evidence);
/* Unmeasured, unless this kind of CPU is known. */
enum timer_skid skid_of_this_cpu(const struct kernel *kernel);
