/*
 * statistics: how far two sets of runs lie apart, by Yuen's t-test on 20% trimmed means. Trimming
 * keeps the runs that something else disturbed from moving the estimate or hiding a change.
 */
#pragma once

#include "common/base/vector.h"

enum side {
	SIDE_BASE,
	SIDE_NEW,
	SIDES,
};

typedef VECTOR(double) double_vector;

/* The new side less the base. */
struct shift {
	double estimate;
	double standard_error;
	size_t freedom; /* its degrees; 0 if a side has one run, and so no spread */
};

double trimmed_mean(const double_vector *values);
/* Each side is in order of time, and has a value or more. If paired, they have equally many. */
struct shift shift_between(const double_vector sides[SIDES], bool are_paired);
/* How far below the estimate the true shift lies with that chance. 0 with no spread. */
double shift_margin(struct shift shift, double chance);
/* What Student's t exceeds with that chance. With no degrees of freedom, the normal distribution.
 */
double critical_value(double chance, size_t freedom);
