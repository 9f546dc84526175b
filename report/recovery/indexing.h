/* indexing: what is still known of a pointer once a variable offset is added to it. */
#pragma once

#include "report/recovery/solver.h"

/* For an address with the facts `base`, plus `factor` * `index`, which comes to `step`. */
void indexing_add_facts(const struct analysis *analysis, const struct fact_set *base,
			struct value index, int32_t factor, struct congruence step,
			struct fact_set *facts);
/*
 * RULE_ANCHOR, for an address that is a fixed one, an index and a constant. Adds to `facts`, and
 * tells whether that replaces what is known of the sum of the first two.
 */
bool indexing_from_anchor(struct analysis *analysis, struct value address, uint32_t index,
			  uint32_t block, struct fact_set *facts);
