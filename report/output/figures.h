/*
 * figures: the columns of numbers beside a row, a member or an instruction. Most have a column for
 * each event. Every printer, and the page, loops over the table in figures.c.
 */
#pragma once

#include "report/workspace/counts.h"
#include "report/workspace/metrics.h"

/* What the figures of one line are computed from. Both have an item for each event. */
struct shares {
	const struct cost *costs;
	const struct cost *wholes;
	bool by_hits; /* a percentage is of the samples, and not of the period */
};

#define SHARES(part, whole) ((struct shares){ .costs = (part), .wholes = (whole) })

enum unit {
	UNIT_PERCENT,
	UNIT_COUNT,
	UNIT_CYCLES,
};

/* The fields of struct cost. */
enum sum {
	SUM_SAMPLES,
	SUM_PERIOD,
	SUM_WEIGHT,
	SUM_TIME,
	SUM_MISS,
	SUM_UNKNOWN,
};

struct figure {
	const char *name;  /* in JSON and in sheets */
	const char *title; /* in text */
	const char *brief; /* behind an event's name in a text table; NULL leaves it out of those */
	enum unit unit;
	enum sum
		sum; /* that the page works it out from: as it is, as a share, or for each sample */
	unsigned formats; /* the BIT() of each that has it */
	/* NULL for always. */
	bool (*is_present)(const struct workspace *workspace, size_t event);
	long double (*value)(const struct shares *shares, size_t event);
	/* In place of `value`, for a figure that has one column for all events together. */
	double (*overall)(const struct workspace *workspace, const struct cost *costs);
};

/* The first is the percentage that orders the lines. A row with no name ends them. */
extern const struct figure figures[];

/* In the workspace's format. */
bool figure_is_present(const struct figure *figure, const struct workspace *workspace,
		       size_t event);
bool figure_has_columns(const struct figure *figure, const struct workspace *workspace);
long double figure_value(const struct figure *figure, const struct workspace *workspace,
			 const struct shares *shares, size_t event);
/* How many decimals text and the page show. */
int figure_decimals(const struct figure *figure);
/* Of the greatest value of a count; 0 for other units. */
size_t figure_digits(const struct figure *figure, const struct workspace *workspace, size_t event);

/* Such as "7.3 MiB", or "" for 0. The caller frees it. */
char *reach_text(uint64_t reach);

#define each_figure(figure, workspace)                                                             \
	for (const struct figure *figure = figures; figure->name; figure++)                        \
		if (figure_has_columns(figure, workspace))

/* Goes through the ids in `events`; through all that have columns if that is NULL. */
#define each_event(event, workspace, events)                                                       \
	for (size_t place_ = 0, event; shown_event_at(workspace, events, place_, &event); place_++)

/* The same for the columns of one figure. */
#define each_column(event, figure, workspace, events)                                              \
	each_event(event, workspace, events)                                                       \
		if (!(figure)->overall || !place_)

/* Formats that people read have only the main ones of callgrind's dozen. */
bool event_has_columns(const struct workspace *workspace, size_t event, bool about_types);
size_t event_count(const struct workspace *workspace, const u32_vector *events);
bool shown_event_at(const struct workspace *workspace, const u32_vector *events, size_t place,
		    size_t *ret);
