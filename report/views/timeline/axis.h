/*
 * axis: the time that the recordings span, cut into slices of a round length, and those into ticks.
 * Lanes are drawn by the tick, and a range is a run of slices. Several recordings lie end to end.
 */
#pragma once

#include "report/workspace/workspace.h"

struct axis_part {
	uint64_t start; /* on the recording's clock; a multiple of the slice */
	uint32_t first_slice;
	uint32_t slice_count;
};

struct axis {
	uint64_t tick; /* nanoseconds */
	uint32_t ticks_a_slice;
	uint32_t slice_count;		/* 0 if the samples have no times to speak of */
	VECTOR(struct axis_part) parts; /* by recording */
};

/* With a `quantum` that is not 0, each tick is a multiple of that. */
struct axis axis_choose(const struct workspace *workspace, uint64_t quantum);
uint32_t axis_tick_of(const struct axis *axis, const struct cell_key *cell);
