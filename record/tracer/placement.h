/*
 * placement: keeps the sampling process off the CPUs that the command is using, if there are
 * others. A stop from another CPU takes the thread under half as long.
 */
#pragma once

#include "common/base/macros.h"

struct placement;

struct placement *placement_create(void);
/* For each thread that is about to be stopped. Tells whether that is on another CPU than ours. */
bool placement_note(struct placement *placement, uint32_t cpu);
/* At the end of each tick. */
void placement_move(struct placement *placement, uint64_t tick);
