/* causes: the rows and the members whose growth accounts for that of a total. */
#pragma once

#include "report/views/comparison/gates.h"

/* Adds them to the outcome's rows, each with its growth in percent of the base's total. */
void causes_find(struct comparison *comparison, const struct total *total,
		 struct gate_outcome *outcome);
