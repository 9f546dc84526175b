/* runs: which run each recording of a comparison is, and whether the two sides took turns. */
#pragma once

#include "report/profile/profile.h"
#include "report/views/comparison/statistics.h"

/* Each side's runs are numbered in order of time. */
struct runs {
	size_t count[SIDES];
	u32_vector of_recording[SIDES];
	bool are_paired; /* runs of the same number were made one after the other */
};

/* `runs` must be zeroed. */
void runs_find(struct runs *runs, const struct profile *const sides[SIDES]);
void runs_free(struct runs *runs);
/* Gives each side a zero for each run. */
void runs_zero_values(const struct runs *runs, double_vector values[SIDES]);
void runs_free_values(double_vector values[SIDES]);
/* Such as "20 runs a side, in pairs". */
RETURNS_NONNULL char *runs_describe(const struct runs *runs);
