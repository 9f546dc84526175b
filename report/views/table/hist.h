/*
 * hist: the table that a report shows. Each row has a cost for each event and, above the last sort
 * key, rows of its own. It is built by hashing and sorted once; views only print it.
 */
#pragma once

#include "report/views/table/call_tree.h"
#include "report/views/table/sort_keys.h"
#include "report/workspace/metrics.h"

struct row {
	struct {
		uint64_t id;	 /* as the level's sort key gives it */
		uint64_t parent; /* a row */
	} key;
	uint32_t level;	      /* the sort key's place, from 1; the root has 0 */
	uint32_t counted_for; /* the last stack that it counted, so that recursion counts once */
	struct label label;
	/* The rows to show below it, in `order`. In a flat table the root has all the last level's.
	 */
	uint32_t first_child;
	uint32_t child_count;
};

struct namesake {
	struct {
		uint64_t level;
		uint64_t what; /* an id, or an interned name */
	} key;
	uint64_t first_id; /* that had the name */
};

struct row_stacks {
	uint32_t key; /* the row */
	VECTOR(struct occurrence) of[TREE_KINDS];
};

struct hist {
	struct workspace *workspace;
	struct hist_request request;
	struct paths paths;
	struct arena labels;
	KEY_TABLE(struct row) rows; /* the first is the root; `first_rows` are not in the index */
	u32_vector first_rows;	    /* by function, or 0: most functions have no other, so need no
				       hashing */
	VECTOR(struct cost) costs;  /* for each row: for each event, and again if inclusive */
	/* For a table with types: the first level that has one, from 1, and else 0. */
	uint32_t type_level;
	u64_vector reaches;	/* by row */
	uint32_t last_found[8]; /* by level: neighbouring cells mostly share their upper rows */
	KEY_TABLE(struct namesake) by_id, by_name; /* for request.name_of */
	u32_vector order;  /* the ids of the rows to show, those of each parent together */
	u32_vector ranked; /* the same ids, whatever their parents, in order of the first event */
	struct traced_stacks traced;
	KEY_TABLE(struct row_stacks) stacks;
};

/* `hist` must be zeroed. */
void hist_build(struct hist *hist, struct workspace *workspace, struct hist_request request);
void hist_free(struct hist *hist);
/* For a new sort event. */
void hist_reorder(struct hist *hist);

#define hist_each_child(child, hist, row)                                                          \
	for (const uint32_t *child = (hist)->order.at + (hist)->rows.at[row].first_child;          \
	     child < (hist)->order.at + (hist)->rows.at[row].first_child +                         \
			     (hist)->rows.at[row].child_count;                                     \
	     child++)

/* What orders the rows: inclusive costs, if the hist has them. */
static inline struct cost *hist_costs(const struct hist *hist, uint32_t row)
{
	return hist->costs.at +
	       row * workspace_event_count(hist->workspace) * (1 + hist->request.inclusive);
}

static inline struct cost *hist_self_costs(const struct hist *hist, uint32_t row)
{
	return hist_costs(hist, row) +
	       workspace_event_count(hist->workspace) * hist->request.inclusive;
}

/* In bytes; 0 if unknown, or if the row is not of a type or within one. */
static inline uint64_t hist_reach(const struct hist *hist, uint32_t row)
{
	return row < hist->reaches.count ? hist->reaches.at[row] : 0;
}

static inline size_t hist_metric(const struct hist *hist)
{
	return metric_for_order(hist->workspace, hist->type_level);
}

/* What the row's percentages are shares of. */
const struct cost *hist_wholes(const struct hist *hist, uint32_t row);
/* The row's label for sort key `index`: its own, or that of a row above it. */
const struct label *hist_label(const struct hist *hist, uint32_t row, size_t index);
/* The function that the row, or one above it, stands for; or NO_ID. */
uint32_t hist_function(const struct hist *hist, uint32_t row);
/* A cell of the row's own, from the value of `key` that costs it most; or NULL. */
const struct cell_key *hist_typical_cell(struct hist *hist, uint32_t row,
					 const struct sort_key *key);
/* Empty but for rows of the last level. Branches under `least_percent` of the total are left out.
 */
struct call_node hist_call_tree(const struct hist *hist, uint32_t row, enum tree_kind kind,
				double least_percent, struct arena *arena);

/* The same as the request asks for it. False if it doesn't ask for that kind. */
bool hist_wanted_tree(const struct hist *hist, uint32_t row, enum tree_kind kind,
		      struct arena *arena, struct call_node *root);

/*
 * The rows of the last level that a cell counts for. Returns its own, or NO_ID if it is hidden. If
 * the hist is inclusive, it appends those of its frames to `callers`, perhaps with repeats.
 */
uint32_t hist_rows_of_cell(struct hist *hist, const struct cell_key *cell, u32_vector *callers);

/* For the files of this folder. */
void hist_count(struct hist *hist);
void hist_order(struct hist *hist);
