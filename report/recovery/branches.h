/* branches: what a conditional branch shows of the values on its way out. */
#pragma once

#include "report/recovery/blocks.h"
#include "report/recovery/values.h"

/* The instructions are given by their indexes. */
struct equality_branch {
	uint32_t compare;
	uint32_t if_equal; /* where control goes then */
	bool is_with_zero; /* as in struct equality_test */
};

/* False unless the block ends by branching on whether two words are equal. */
bool branches_find_equality(const struct analysis *analysis, const struct block *block,
			    struct equality_branch *ret);
/* Whether control goes from block `from` to block `to` only if `value` is zero. */
bool branches_show_zero(const struct analysis *analysis, uint32_t from, uint32_t to,
			struct value value);
