/* comparison: the rows of two reports, or their types and members, paired by name. */
#pragma once

#include "report/views/comparison/measures.h"
#include "report/views/comparison/pairing.h"
#include "report/views/comparison/totals.h"

/* A pack freezes its answers, and each release types and names more. */
#define MIXED_RELEASES                                                                             \
	"a side was packed by another release of prep, so rows may differ for that reason alone"

struct paired_row {
	struct {
		const char *name; /* printable */
		uint64_t parent;
	} key;
	uint32_t depth; /* the root has 0 */
	bool is_in[SIDES];
	bool is_hidden;	     /* only gates look at it */
	u32_vector children; /* those to show, the greatest change first */
};

struct comparison {
	struct workspace *workspace;
	const struct view_request *request;
	struct load_settings base_settings;
	struct workspace base;
	const char *base_name;
	struct runs runs;
	total_vector totals; /* the first is the total cost */
	struct pairing pairings[SIDES];
	u32_vector events[SIDES]; /* those that both have, in the order of the new */
	size_t column_count;	  /* the first so many are shown: data types leave out `other` */
	/* With the timer's memory events on both sides, the time and the misses follow those. */
	size_t time_columns;
	bool leads_with_time; /* so those two order the rows, and are all that text shows */
	size_t sort_event;    /* an index into those */
	struct measure order; /* for counts, the rows are in order of its change */
	bool is_about_types;
	size_t flat_depth;	/* of the rows of a flat table; else 0 */
	const char *blind_spot; /* why the rows miss much of one side, as a clause; or NULL */
	bool mixes_releases;	/* see MIXED_RELEASES */
	KEY_TABLE(struct paired_row) rows; /* the first is the root, with the totals */
	VECTOR(struct cost) costs;	   /* for each row, each side and each event */
};

/* All in percent, or percentage points, of the event's total. */
struct change {
	double share[SIDES];
	double points;
	double standard_error;
	bool is_within_error;		 /* at 95% */
	uint64_t period[SIDES];		 /* of all runs together */
	uint64_t period_a_sample[SIDES]; /* on average; 0 if there is no sampling error */
};

/* Loads the base. `comparison` must be zeroed, and must not move afterwards. */
struct error *comparison_build(struct comparison *comparison, struct workspace *workspace,
			       const struct view_request *request);
void comparison_free(struct comparison *comparison);

static inline struct cost *comparison_cost(const struct comparison *comparison, uint32_t row,
					   enum side side, size_t event)
{
	return &comparison->costs.at[(row * SIDES + side) * comparison->events->count + event];
}

static inline size_t comparison_all_columns(const struct comparison *comparison)
{
	return comparison->column_count + comparison->time_columns;
}

/* The index of the workspace's event among those that both have, or NO_ID. */
uint32_t comparison_index_of(const struct comparison *comparison, uint32_t event);
/* Events that the base lacks count as zero. */
void comparison_sum(const struct comparison *comparison, uint32_t row,
		    const struct measure *measure, struct cost sums[SIDES]);
/* See event_is_exact(). */
struct change change_between(const struct cost part[SIDES], const struct cost whole[SIDES],
			     bool is_exact);
struct change comparison_change(const struct comparison *comparison, uint32_t row, size_t event);
/* Of a column that is shown: an event's, or else the time's or the misses'. */
struct change comparison_column(const struct comparison *comparison, uint32_t row, size_t column);
/* The one by whose change the rows go. */
size_t comparison_order_column(const struct comparison *comparison);
/* For people to read, the time and the misses replace the events. */
bool comparison_shows_column(const struct comparison *comparison, size_t column);
/* In percent, for each run. The base's period must not be zero. */
double comparison_cost_change(const struct comparison *comparison, struct change change);
const char *comparison_column_name(const struct comparison *comparison, size_t column);
/* Whether two recordings, of either side, have different values of that property. */
bool comparison_differs_in(const struct comparison *comparison, const char *property);
/* "both", "new" or "gone". */
const char *comparison_state(const struct comparison *comparison, uint32_t row);
const struct event *comparison_event(const struct comparison *comparison, size_t event);
/* With the names of the rows above it. The caller frees it. */
char *comparison_full_name(const struct comparison *comparison, uint32_t row);

static inline struct workspace *comparison_side(struct comparison *comparison, enum side side)
{
	return side == SIDE_BASE ? &comparison->base : comparison->workspace;
}

/* The steps of comparison_build(). */
struct error *comparison_pair_events(struct comparison *comparison);
void comparison_add_rows(struct comparison *comparison, enum side side);
void comparison_order_rows(struct comparison *comparison);
