/* Trips for a row that has a greater cost than it had, and if that was sampled, a greater share. */
#include <inttypes.h>
#include <math.h>

#include "report/views/comparison/gates.h"

/* The chance that sampling alone trips the gate, in any of the rows. */
#define FALSE_ALARMS 0.01

struct judging {
	const struct comparison *comparison;
	const struct measure *measure;
	size_t first_depth; /* of the rows that count */
	double limit;
	double errors;	/* how many standard errors a change must stand out by */
	size_t *places; /* of each row among the offenders, from 1; or 0 */
};

static void sum_row(const struct judging *j, uint32_t row, struct cost sums[SIDES])
{
	comparison_sum(j->comparison, row, j->measure, sums);
}

/*
 * A share also grows when other rows get cheaper. So the row's own cost must have grown by the
 * limit too, in points of the base's total, and by more than the Poisson error of its samples.
 */
static bool has_cost_grown(const struct judging *j, const struct cost part[SIDES],
			   const struct cost whole[SIDES])
{
	double runs[SIDES] = { j->comparison->runs.count[SIDE_BASE],
			       j->comparison->runs.count[SIDE_NEW] };
	double growth = (double)part[SIDE_NEW].period / runs[SIDE_NEW] -
			(double)part[SIDE_BASE].period / runs[SIDE_BASE];
	double variance = 0;

	for (enum side side = 0; side < SIDES && !j->measure->is_exact; side++) {
		double period = (double)whole[side].period / (double)MAX(whole[side].samples, 1) /
				runs[side];

		variance += (double)part[side].samples * period * period;
	}
	return 100 * growth > j->limit * (double)whole[SIDE_BASE].period / runs[SIDE_BASE] &&
	       growth > j->errors * sqrt(variance);
}

static char *describe_growth(const struct judging *j, uint32_t row, struct change change,
			     const char *measure_name)
{
	AUTO_FREE char *name = comparison_full_name(j->comparison, row);

	if (j->measure->is_counted)
		return must_format("%s (%" PRIu64 " %s, was %" PRIu64 ")", name,
				   change.period[SIDE_NEW], j->measure->name,
				   change.period[SIDE_BASE]);
	return must_format("%s (was %.2f%%%s%s)", name, change.share[SIDE_BASE],
			   *measure_name ? " of " : "", measure_name);
}

static void find_offenders(const struct judging *j, const char *measure_name,
			   struct gate_outcome *outcome)
{
	struct cost whole[SIDES], part[SIDES];

	sum_row(j, 0, whole);
	for (uint32_t row = 1; row < j->comparison->rows.count; row++) {
		sum_row(j, row, part);
		struct change change = change_between(part, whole, j->measure->is_exact);
		/* Shares are for a machine whose speed varies, which moves no count. */
		bool has_share_grown = j->measure->is_counted ||
				       change.points - j->errors * change.standard_error > j->limit;

		if (j->comparison->rows.at[row].depth < j->first_depth || !has_share_grown ||
		    !has_cost_grown(j, part, whole))
			continue;
		/* Counts grow together, so a row is told once, with the last: the furthest miss. */
		if (!j->measure->is_counted || !j->places[row]) {
			vector_push(&outcome->rows, { 0 });
			j->places[row] = outcome->rows.count;
		}
		struct offender *offender = &outcome->rows.at[j->places[row] - 1];

		free(offender->name);
		*offender = (struct offender){ describe_growth(j, row, change, measure_name),
					       change.share[SIDE_NEW] };
	}
}

static const char *doubt_about(const struct judging *j)
{
	const struct comparison *comparison = j->comparison;
	struct cost whole[SIDES], part[SIDES];

	sum_row(j, 0, whole);
	if (comparison->blind_spot)
		return comparison->blind_spot;
	for (enum side side = 0; side < SIDES; side++) {
		bool has_rows = false;

		for (uint32_t row = 1; !has_rows && row < comparison->rows.count; row++) {
			sum_row(j, row, part);
			has_rows = part[side].period;
		}
		if (whole[side].samples < FEWEST_SAMPLES_TO_JUDGE && whole[side].samples &&
		    !j->measure->is_exact)
			return DOUBT_FEW_SAMPLES;
		if (!has_rows)
			return doubt_of_nothing(comparison->workspace);
	}
	return NULL;
}

static size_t count_paired_events(const struct comparison *comparison,
				  const struct measure *measure)
{
	size_t count = 0;

	vector_each(event, &measure->events)
		count += comparison_index_of(comparison, *event) != NO_ID;
	return count;
}

struct gate_outcome gate_on_growth(const struct comparison *comparison, double limit)
{
	AUTO(measures_free)
	measure_vector measures =
		measures_list(comparison->workspace, comparison->is_about_types, false);
	AUTO_FREE size_t *places = must_calloc(comparison->rows.count, sizeof(*places));
	struct judging j = { comparison, .places = places,
			     .first_depth = comparison->flat_depth ?: 1, .limit = limit };
	struct gate_outcome outcome = { .gate = must_format("--fail-on-growth %g", limit) };
	AUTO_VECTOR byte_buffer judged = { 0 };
	const char *doubt = NULL;
	size_t compared = 0;

	vector_each(row, &comparison->rows)
		compared += row->depth >= j.first_depth;
	j.errors = critical_value(FALSE_ALARMS / (double)MAX(compared * measures.count, 1), 0);
	vector_each(measure, &measures) {
		j.measure = measure;
		if (count_paired_events(comparison, measure) < measure->events.count) {
			if (measure == measures.at)
				doubt = "the base lacks some of the events";
			continue;
		}
		doubt = doubt ?: measure->may_be_rare ? NULL : doubt_about(&j);
		find_offenders(&j, measures.count > 1 ? measure->name : "", &outcome);
		buffer_printf(&judged, "%s%s", judged.count ? " or " : "", measure->name);
	}
	outcome.failed = outcome.rows.count;
	if (!doubt && outcome.failed && comparison->mixes_releases)
		doubt = MIXED_RELEASES;
	outcome.doubt = doubt ? must_strdup(doubt) : NULL;
	outcome.message = must_format("%zu of %zu rows grew by more than %g points of %s, %s",
				      outcome.rows.count, compared, limit,
				      judged.count ? buffer_string(&judged) : "any event",
				      counts_are_all(comparison->workspace)
					      ? "counted exactly"
					      : "in share and in cost, beyond sampling error");
	return outcome;
}
