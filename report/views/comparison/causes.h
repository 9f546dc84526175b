/* causes: the rows and the members whose growth accounts for that of a total. */
#pragma once

#include "report/views/comparison/gates.h"

struct growth {
	const char *name;	  /* printable, and the new side's catalog's */
	double typical[SIDES];	  /* in a run, by the total's yardstick */
	double percent_of[SIDES]; /* how much it grew, against that side's total */
};

/* The greatest first. */
typedef VECTOR(struct growth) growth_vector;

/* The caller frees it. */
growth_vector causes_among_functions(struct comparison *comparison, const struct total *total);
/* Adds them to the outcome's rows, each with its growth in percent of the base's total. */
void causes_find(struct comparison *comparison, const struct total *total,
		 struct gate_outcome *outcome);
