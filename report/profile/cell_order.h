/*
 * cell_order: an order for a profile's cells that depends only on what they stand for. Their own
 * order, and the catalog's ids, depend on which thread came first.
 */
#pragma once

#include "report/profile/profile.h"

struct ordered_cell {
	uint64_t stack_hash;
	uint64_t hash;
	const struct cell *cell;
};

typedef VECTOR(struct ordered_cell) ordered_cell_vector;

/* The cells need DETAIL_STACK, their function, and their task or its name. */
ordered_cell_vector cells_in_order(const struct profile *profile);
