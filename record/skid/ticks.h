/*
 * ticks: samples the skid loop in the way that a recording would. Both functions give the address
 * of each tick, and fail if there are too few. A busy machine only slows them down.
 */
#pragma once

#include "common/arch/arch.h"
#include "record/counters/machine.h"

struct error *ticks_by_timer(const struct machine *machine, struct skid_loop loop,
			     u64_vector *ticks);
struct error *ticks_by_ptrace(struct skid_loop loop, u64_vector *ticks);
