/*
 * totals: what each run of a comparison cost in all, and how that changed. The kernel's account of
 * the command comes first if it covers just what is compared, as it has no sampling error.
 */
#pragma once

#include "report/views/comparison/runs.h"

/* Of lying below the interval that is shown, which is one of 95%. */
#define CHANCE_BELOW_INTERVAL 0.025

enum total_unit {
	TOTAL_NANOSECONDS,
	TOTAL_BYTES,
	TOTAL_COUNT,
};

/* How to add cells up. */
struct yardstick {
	uint8_t weights[SIDES][MAX_EVENTS]; /* by that side's ids */
	bool takes_time;		    /* a tick that is in two events counts once */
	enum total_unit unit;
};

struct total {
	char *name;
	enum total_unit unit;
	bool is_watched;   /* by --fail-on-slowdown */
	bool is_of_cells;  /* and not the kernel's figure */
	bool covers_waits; /* so it grows if the program only waits longer */
	/* What it is the sum of; or for the kernel's figures, what the samples tell of them. */
	struct yardstick yardstick;
	double_vector values[SIDES]; /* by run */
	double typical[SIDES];
	bool has_empty_run; /* then the shift is of the means, and has no spread */
	struct shift shift; /* of the logarithms; NaN if the base cost nothing */
};

typedef VECTOR(struct total) total_vector;

#define UNSEEN_GROWTH                                                                              \
	"The command waits more, or runs less in parallel; prec --off-cpu shows where."

struct comparison;

/* Needs the comparison's events and runs. It finds one total at least. */
void totals_find(struct comparison *comparison);
void totals_free(total_vector *totals);
double yardstick_measure(const struct yardstick *yardstick, enum side side,
			 const struct profile *profile, const struct cell *cell);
/* How great a shift noise alone may make. */
double total_noise(const struct comparison *comparison, const struct total *total);
/* 1 if it grew, -1 if it fell, and 0 if the change may be noise. */
int total_direction(const struct comparison *comparison, const struct total *total);
/* The first watched total that grew, or else the first: wall time can grow while CPU time doesn't.
 */
const struct total *totals_leading(const struct comparison *comparison);
/* Whether it grew by waits that were not recorded, so that no row can account for it. */
bool total_grew_unseen(const struct comparison *comparison, const struct total *total);
/* The change in percent for a shift in the logarithm. */
double percent_of_shift(double shift);
/* Such as "0.503 s". */
RETURNS_NONNULL char *total_format(double value, enum total_unit unit);
/* Such as "CPU time +10.14% (0.554 s, was 0.503 s; 95% interval +9.1% to +11.3%)". */
RETURNS_NONNULL char *total_describe(const struct total *total);
