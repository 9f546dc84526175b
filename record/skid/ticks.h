/*
 * ticks: samples the skid loop in the way that a recording would. Both functions append the address
 * of each tick, and limit their patience by work done, so that a busy machine only slows them down.
 */
#pragma once

#include "common/arch/arch.h"
#include "record/counters/machine.h"

enum {
	TICKS_WANTED = 100
};

struct error *ticks_by_timer(const struct machine *machine, struct skid_loop loop,
			     u64_vector *ticks);
struct error *ticks_by_ptrace(struct skid_loop loop, u64_vector *ticks);
