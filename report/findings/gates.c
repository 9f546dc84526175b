#include "report/findings/gates.h"

#include <math.h>

#include "common/base/text.h"
#include "report/findings/missing_files.h"
#include "report/findings/share_gate.h"
#include "report/hist/hist.h"

/* The chance that sampling alone trips the gate, in any of the rows. */
#define FALSE_ALARMS 0.01

#define NO_SAMPLES "no samples are left to judge"
#define NO_TYPES "most samples have no type, as a binary is gone, changed, or without debug info"
#define NO_FILES "most samples are in a binary that is gone or changed"

enum {
	FEWEST_SAMPLES = 50
};

/* How many standard errors a normal variable exceeds with that chance. */
static double critical_value(double chance)
{
	double low = 0, high = 10;

	for (int step = 0; step < 40; step++)
		*(erfc((low + high) / 2 / M_SQRT2) / 2 > chance ? &low : &high) = (low + high) / 2;
	return high;
}

static int compare_offenders(const void *left, const void *right)
{
	const struct offender *a = left, *b = right;

	return COMPARE(b->percent, a->percent) ?: strcmp(a->name, b->name);
}

static const char *doubt_about(const struct comparison *comparison)
{
	if (comparison->lacks_files)
		return NO_FILES;
	for (enum side side = 0; side < SIDES; side++) {
		bool has_rows = false;

		for (uint32_t row = 1; row < comparison->rows.count; row++)
			has_rows |= comparison_cost(comparison, row, side, comparison->sort_event)
					    ->samples > 0;
		if (!has_rows || comparison->lacks_types)
			return comparison->lacks_types ? NO_TYPES : NO_SAMPLES;
		if (comparison_cost(comparison, 0, side, comparison->sort_event)->samples <
			    FEWEST_SAMPLES &&
		    !(comparison_event(comparison, comparison->sort_event)->flags &
		      EVENT_IS_WAITING))
			return "a recording has too few samples to show growth";
	}
	return NULL;
}

static void judge_growth(const struct comparison *comparison, struct gate_outcome *outcome)
{
	const struct report_options *options = comparison->report->options;
	size_t first_depth = options->flat && options->view == VIEW_TABLE ? options->keys.count : 1,
	       compared = 0;

	vector_each(row, &comparison->rows)
		compared += row->depth >= first_depth;
	double errors = critical_value(FALSE_ALARMS / (double)MAX(compared, 1));

	for (uint32_t row = 1; row < comparison->rows.count; row++) {
		struct change change = comparison_change(comparison, row, comparison->sort_event);

		if (comparison->rows.at[row].depth < first_depth ||
		    change.points - errors * change.standard_error <= options->growth_limit)
			continue;
		AUTO_FREE char *name = comparison_full_name(comparison, row);

		vector_push(&outcome->rows,
			    { must_format("%s (was %.2f%%)", name, change.share[SIDE_BASE]),
			      change.share[SIDE_NEW] });
	}
	outcome->gate = must_format("--fail-on-growth %g", options->growth_limit);
	outcome->failed = outcome->rows.count;
	outcome->doubt = doubt_about(comparison);
	outcome->message = must_format(
		"%zu of %zu rows grew by more than %g points of %s, beyond sampling error",
		outcome->rows.count, compared, options->growth_limit,
		comparison_event(comparison, comparison->sort_event)->name);
}

static bool is_about_types(const struct share_gate *gate)
{
	return gate->key == sort_key_named("type") || gate->key == sort_key_named("member");
}

static bool matches(const struct share_gate *gate, const struct label *label)
{
	AUTO_FREE char *number = must_format("%lld", (long long)label->number);
	/* A member costs what its own members do. */
	AUTO_FREE char *inner = must_format("%s.*", gate->pattern);
	const char *space = strchr(label->text, ' '), *untagged = space ? space + 1 : label->text;

	if (filter_name_matches(gate->pattern, label->text))
		return true;
	if (label->name)
		return filter_name_matches(gate->pattern, label->name) ||
		       filter_name_matches(gate->pattern, number);
	if (!text_starts_with(label->text, "struct ") && !text_starts_with(label->text, "class ") &&
	    !text_starts_with(label->text, "union "))
		untagged = label->text;
	return is_about_types(gate) &&
	       (filter_name_matches(gate->pattern, untagged) ||
		filter_name_matches(inner, label->text) || filter_name_matches(inner, untagged));
}

static void judge_share(struct report *report, const struct share_gate *gate,
			struct gate_outcome *outcome)
{
	AUTO_VECTOR sort_key_vector keys = { 0 };
	AUTO(hist_free) struct hist hist = { 0 };
	uint64_t total = report->profile.totals[report->sort_event].period, period = 0, shown = 0,
		 unreadable = period_in_missing_files(report, gate->key, report->sort_event);
	bool inclusive = report->options->inclusive;
	const char *event = report->profile.catalog.events.at[report->sort_event].name;

	vector_push(&keys, gate->key);
	hist_build(&hist, report, (struct hist_request){ .keys = &keys, .inclusive = inclusive });
	for (uint32_t row = 1; row < hist.rows.count; row++) {
		struct label label =
			gate->key->label_of(report, hist.rows.at[row].key.id, &hist.labels);
		struct cost cost = hist_costs(&hist, row)[report->sort_event];

		shown += cost.samples;
		if (!strcmp(label.text, "(no-code)") || !strcmp(label.text, "(no-debug-info)"))
			unreadable += cost.period;
		if (!cost.samples || !matches(gate, &label))
			continue;
		/* Callers count each other's samples, so theirs can't be added. */
		period = inclusive ? MAX(period, cost.period) : period + cost.period;
		vector_push(&outcome->rows,
			    { must_strdup(label.text), percent_of(cost.period, total) });
	}
	outcome->gate = text_printable(gate->typed);
	outcome->failed = percent_of(period, total) > gate->limit;
	outcome->is_vacuous = !outcome->rows.count;
	if (!shown)
		outcome->doubt = NO_SAMPLES;
	else if (!outcome->failed && percent_of(unreadable, total) > 50 &&
		 percent_of(period + unreadable, total) > gate->limit)
		outcome->doubt = is_about_types(gate) ? NO_TYPES : NO_FILES;
	outcome->message =
		outcome->is_vacuous
			? must_format("the pattern matches no %s that has samples of %s",
				      gate->key->name, event)
			: must_format("what matches has %.2f%% of %s, and the limit is %g%%",
				      percent_of(period, total), event, gate->limit);
}

void gates_judge(struct report *report, const struct comparison *comparison,
		 gate_outcome_vector *outcomes)
{
	if (comparison && report->options->limits_growth)
		judge_growth(comparison, vector_push(outcomes, { 0 }));
	vector_each(gate, &report->options->gates)
		if (report_event_count(report))
			judge_share(report, gate, vector_push(outcomes, { 0 }));
	vector_each(outcome, outcomes)
		vector_sort(&outcome->rows, compare_offenders);
}

void gate_outcomes_free(gate_outcome_vector *outcomes)
{
	vector_each(outcome, outcomes) {
		vector_each(row, &outcome->rows)
			free(row->name);
		vector_free(&outcome->rows);
		free(outcome->gate);
		free(outcome->message);
	}
	vector_free(outcomes);
}
