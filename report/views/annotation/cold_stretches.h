/* cold_stretches: which instructions of a function are too far from any cost to be worth showing.
 */
#pragma once

#include "report/views/annotation/annotation.h"

/* Sets `is_cold`. A function with no samples has nothing to fold around, and stays whole. */
void cold_stretches_mark(struct annotation *annotation, const struct workspace *workspace);
/* The index of the first instruction from `index` on that is not cold, or their count. */
size_t cold_stretches_end(const struct annotation *annotation, size_t index);
/* Clears `is_cold`: in the stretch that has that instruction, or everywhere. */
void cold_stretches_unfold(struct annotation *annotation, size_t index);
void cold_stretches_unfold_all(struct annotation *annotation);
