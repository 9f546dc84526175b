/*
 * hist: the table that a report shows. Each row has a cost for each event and, above the last sort
 * key, rows of its own. It is built by hashing and sorted once; views only print it.
 */
#pragma once

#include "report/report.h"

struct row {
	struct {
		uint64_t id;	 /* as the level's sort key gives it */
		uint64_t parent; /* a row */
	} key;
	uint32_t level; /* the sort key's place, from 1; the root has 0 */
	struct label label;
	/* The rows to show below it, in `order`. In a flat table the root has all the last level's.
	 */
	uint32_t first_child;
	uint32_t child_count;
};

struct hist {
	struct report *report;
	const sort_key_vector *keys;
	bool flat;
	KEY_TABLE(struct row) rows; /* the first is the root */
	VECTOR(struct cost) costs;  /* for each row, for each event */
	u32_vector order;
};

/* `hist` must be zeroed. */
void hist_build(struct hist *hist, struct report *report, const sort_key_vector *keys, bool flat);
void hist_free(struct hist *hist);

#define hist_each_child(child, hist, row)                                                          \
	for (const uint32_t *child = (hist)->order.at + (hist)->rows.at[row].first_child;          \
	     child < (hist)->order.at + (hist)->rows.at[row].first_child +                         \
			     (hist)->rows.at[row].child_count;                                     \
	     child++)

static inline const struct cost *hist_costs(const struct hist *hist, uint32_t row)
{
	return hist->costs.at + row * report_event_count(hist->report);
}

/* What the row's percentages are shares of. */
const struct cost *hist_wholes(const struct hist *hist, uint32_t row);
/* The row's label for sort key `index`: its own, or that of a row above it. */
const struct label *hist_label(const struct hist *hist, uint32_t row, size_t index);
