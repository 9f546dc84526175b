/* indexing: what is still known of a pointer once a variable offset is added to it. */
#pragma once

#include "report/recovery/solver.h"

/* For an address with the facts `base`, plus `factor` * `index`, which comes to `step`. */
void indexing_add_facts(const struct analysis *analysis, const struct fact_set *base,
			struct value index, int32_t factor, struct congruence step,
			struct fact_set *facts);
