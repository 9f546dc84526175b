/*
 * sums: a line's costs as the page has them, in one list of numbers. The page works out the figures
 * from those, so that it can add up any range of time, and rounds only once.
 */
#pragma once

#include <json-c/json.h>

#include "report/output/figures.h"

enum {
	MOST_SUMS = 3 * MAX_EVENTS + 3
};

size_t sums_count(const struct workspace *workspace);
/* `costs` has an item for each event. */
void sums_of_costs(const struct workspace *workspace, const struct cost *costs, uint64_t *sums);
void sums_of_cell(const struct workspace *workspace, const struct cell *cell, uint64_t *sums);
/* About how many bytes they take as JSON. */
size_t sums_size(const struct workspace *workspace);
/* Nothing if there are no samples. */
void json_put_sums(json_object *object, const char *name, const struct workspace *workspace,
		   const struct cost *costs);
/* Tells the page which sums make each column, and each metric. */
void json_put_sum_layout(json_object *object, const struct workspace *workspace);
