/* moments: when in a recording some code ran, as a set of equal slices of time. */
#pragma once

#include "common/base/macros.h"

enum {
	MOMENT_WORDS = 32,
	MOST_MOMENTS = 64 * MOMENT_WORDS,
};

struct moments {
	uint64_t words[MOMENT_WORDS];
};

static inline void moments_add(struct moments *moments, size_t slice)
{
	moments->words[slice / 64] |= BIT(slice % 64);
}

static inline void moments_join(struct moments *moments, const struct moments *more)
{
	for (size_t i = 0; i < MOMENT_WORDS; i++)
		moments->words[i] |= more->words[i];
}

/*
 * The share of the time of `some` in which `others` ran too; 1 if either is not known. Slices are
 * taken `width` at a time, which is a power of two below 64.
 */
static inline double moments_overlap(const struct moments *some, const struct moments *others,
				     unsigned width)
{
	size_t own = 0, theirs = 0, both = 0;

	for (size_t slice = 0; slice < MOST_MOMENTS; slice += width) {
		uint64_t mask = (BIT(width) - 1) << slice % 64;
		bool a = some->words[slice / 64] & mask, b = others->words[slice / 64] & mask;

		own += a;
		theirs += b;
		both += a && b;
	}
	return own && theirs ? (double)both / (double)own : 1;
}
