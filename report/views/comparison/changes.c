/* How a row of a comparison changed, and so where it is shown. */
#include <math.h>

#include "report/views/comparison/comparison.h"

void comparison_sum(const struct comparison *comparison, uint32_t row,
		    const struct measure *measure, struct cost sums[SIDES])
{
	struct cost costs[MAX_EVENTS];

	for (enum side side = 0; side < SIDES; side++) {
		vector_each(event, &measure->events) {
			uint32_t index = comparison_index_of(comparison, *event);

			costs[*event] = index == NO_ID
						? (struct cost){ 0 }
						: *comparison_cost(comparison, row, side, index);
		}
		sums[side] = measure_sum(measure, comparison->workspace, costs);
	}
}

struct change change_between(const struct cost part[SIDES], const struct cost whole[SIDES],
			     bool is_exact)
{
	struct change change = { 0 };
	double variance = 0;

	for (enum side side = 0; side < SIDES; side++) {
		double samples = (double)whole[side].samples;

		change.period[side] = part[side].period;
		change.period_a_sample[side] =
			is_exact ? 0 : whole[side].period / MAX(whole[side].samples, 1);
		change.share[side] = percent_of(part[side].period, whole[side].period);
		/* One more sample in the row and one outside it keep rare rows from looking
		 * certain. */
		double share = (MIN(change.share[side], 100) / 100 * samples + 1) / (samples + 2);

		variance += share * (1 - share) / (samples + 2);
	}
	change.points = change.share[SIDE_NEW] - change.share[SIDE_BASE];
	change.standard_error = is_exact ? 0 : 100 * sqrt(variance);
	change.is_within_error = fabs(change.points) <= 1.96 * change.standard_error;
	return change;
}

struct change comparison_change(const struct comparison *comparison, uint32_t row, size_t event)
{
	struct cost part[SIDES], whole[SIDES];

	for (enum side side = 0; side < SIDES; side++) {
		part[side] = *comparison_cost(comparison, row, side, event);
		whole[side] = *comparison_cost(comparison, 0, side, event);
	}
	struct change change =
		change_between(part, whole, event_is_exact(comparison_event(comparison, event)));

	change.is_within_error &= !event_is_counted(comparison_event(comparison, event));
	return change;
}

static struct cost time_of(const struct comparison *comparison, uint32_t row, enum side side,
			   bool only_misses)
{
	struct cost sum = { 0 };

	for (size_t event = 0; event < comparison->events->count; event++)
		if (profile_counts_as_time(&comparison->workspace->profile,
					   comparison->events[SIDE_NEW].at[event]))
			cost_add(&sum, *comparison_cost(comparison, row, side, event));
	/* A tick that is in two events is one sample. */
	return (struct cost){ .samples = sum.samples * percent_of(sum.time, sum.period) / 100,
			      .period = only_misses ? sum.miss : sum.time };
}

struct change comparison_column(const struct comparison *comparison, uint32_t row, size_t column)
{
	struct cost part[SIDES], whole[SIDES];

	if (column < comparison->column_count)
		return comparison_change(comparison, row, column);
	for (enum side side = 0; side < SIDES; side++) {
		part[side] = time_of(comparison, row, side, column > comparison->column_count);
		whole[side] = time_of(comparison, 0, side, false);
	}
	return change_between(part, whole, false);
}

double comparison_cost_change(const struct comparison *comparison, struct change change)
{
	const size_t *runs = comparison->runs.count;

	return 100 * ((double)change.period[SIDE_NEW] * runs[SIDE_BASE] /
			      ((double)change.period[SIDE_BASE] * runs[SIDE_NEW]) -
		      1);
}

size_t comparison_order_column(const struct comparison *comparison)
{
	if (!comparison->leads_with_time)
		return comparison->sort_event;
	return comparison->column_count + (comparison->workspace->display.order == ORDER_BY_MISS);
}

bool comparison_shows_column(const struct comparison *comparison, size_t column)
{
	enum output_format format = comparison->workspace->display.format;

	return (format != FORMAT_TEXT && format != FORMAT_MARKDOWN) ||
	       (column >= comparison->column_count) == comparison->leads_with_time;
}

static bool is_shown(const struct comparison *comparison, uint32_t row)
{
	for (size_t column = 0; column < comparison_all_columns(comparison); column++) {
		struct change change = comparison_column(comparison, row, column);
		double share = MAX(change.share[SIDE_BASE], change.share[SIDE_NEW]);

		if (comparison_shows_column(comparison, column) && share > 0 &&
		    share >= comparison->workspace->display.percent_limit)
			return true;
	}
	return false;
}

/* How far a row moved, and then how large it is. */
static void weigh_row(const struct comparison *comparison, uint32_t row, long double weights[2])
{
	struct change change =
		comparison_column(comparison, row, comparison_order_column(comparison));
	struct cost sums[SIDES];

	weights[0] = fabs(change.points);
	weights[1] = change.share[SIDE_NEW];
	if (!comparison->order.is_counted)
		return;
	comparison_sum(comparison, row, &comparison->order, sums);
	weights[1] = (long double)sums[SIDE_NEW].period / comparison->runs.count[SIDE_NEW];
	weights[0] = fabsl(weights[1] -
			   (long double)sums[SIDE_BASE].period / comparison->runs.count[SIDE_BASE]);
}

static int compare_rows(const void *left, const void *right, void *context)
{
	const struct comparison *comparison = context;
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
	long double one[2], other[2];

	weigh_row(comparison, a, one);
	weigh_row(comparison, b, other);
	int order = COMPARE(other[0], one[0]) ?: COMPARE(other[1], one[1]);

	for (; !order && a != b;
	     a = comparison->rows.at[a].key.parent, b = comparison->rows.at[b].key.parent)
		order = strcmp(comparison->rows.at[a].key.name, comparison->rows.at[b].key.name);
	return order;
}

void comparison_order_rows(struct comparison *comparison)
{
	size_t flat_depth = comparison->flat_depth;

	for (uint32_t id = 1; id < comparison->rows.count; id++) {
		const struct paired_row *row = &comparison->rows.at[id];

		if ((!flat_depth || row->depth == flat_depth) && !row->is_hidden &&
		    is_shown(comparison, id))
			vector_push(&comparison->rows.at[flat_depth ? 0 : row->key.parent].children,
				    id);
	}
	vector_each(row, &comparison->rows)
		if (row->children.count)
			qsort_r(row->children.at, row->children.count, sizeof(uint32_t),
				compare_rows, comparison);
}
