/*
 * placement: chooses the CPU to sample from.
 *
 * A stop from another CPU takes the thread under half as long. But the interrupt needs some
 * microseconds to get there, and a system call that returns meanwhile takes the stop, so the code
 * that follows calls is never seen. A thread that makes many is therefore stopped only from its own
 * CPU, where our timer has already interrupted it.
 */
#pragma once

#include "common/base/macros.h"

struct placement;

struct placement *placement_create(void);
/* For each thread that is about to be stopped. Tells whether that is on another CPU than ours. */
bool placement_note(struct placement *placement, uint32_t cpu);
/* For each thread that makes many calls. False if it must wait until we have come to its CPU. */
bool placement_visit(struct placement *placement, uint32_t cpu, uint64_t unsampled_time);
/* At the end of each tick. */
void placement_move(struct placement *placement, uint64_t tick);
