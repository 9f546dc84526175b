/* cold_stretches: which instructions of a function are too far from any cost to be worth showing.
 */
#pragma once

#include "report/views/annotation/annotation.h"

/* Sets `is_cold`. A function with no samples has nothing to fold around, and stays whole. */
void cold_stretches_mark(struct annotation *annotation, const struct workspace *workspace);
