/* Trips if the new side's total cost is greater by more than the limit, beyond the runs' spread. */
#include <math.h>

#include "common/base/text.h"
#include "report/profile/usage.h"
#include "report/views/comparison/causes.h"

/* Together under one in 100, even if the limit is 0. Waits on a busy machine have the heavier tail.
 */
#define FALSE_ALARMS 0.005
#define FALSE_ALARMS_OF_WAITS 0.001
/* A slowdown counts as one that the runs could see if they would miss it no more often. */
#define MISSES 0.05
/* Runs that wouldn't see a program take twice as long have not looked at it. */
#define BLIND_PERCENT 100

/* The least shift that trips the gate: beyond the limit at 95%, and more surely beyond zero. */
static double threshold_of(const struct total *total, double limit)
{
	/* Keeps rounding from tripping the gate on counts that grew by just the limit. */
	double allowed = log1p(limit / 100) + 1e-12;

	return MAX(allowed + shift_margin(total->shift, CHANCE_BELOW_INTERVAL),
		   shift_margin(total->shift,
				total->covers_waits ? FALSE_ALARMS_OF_WAITS : FALSE_ALARMS));
}

static double least_visible(const struct total *total, double limit)
{
	return percent_of_shift(threshold_of(total, limit) + shift_margin(total->shift, MISSES));
}

static char *doubt_about_recording(const struct profile *profile, const struct recording *recording,
				   const struct total *total)
{
	const char *status = recording_property(recording, PROPERTY_EXIT_STATUS);

	if (*status && strcmp(status, "0"))
		return must_format("the command failed in %s, with status %s", recording->name,
				   status);
	if (recording_is_of_a_time_span(recording))
		return must_format(
			"%s is of CPUs or running processes, whose cost goes with how long they were watched; record the command itself",
			recording->name);
	if (!*status && !recording_is_of_whole_command(recording))
		return must_format("%s ends before its command did, and so is not a run",
				   recording->name);
	for (const struct recording *other = profile->recordings.at; other < recording; other++)
		if (!strcmp(other->name, recording->name))
			return must_format("%s is named twice, and so is not two runs",
					   recording->name);
	if (total->is_of_cells &&
	    (recording->lost > recording->samples / 100 || recording->throttles ||
	     coverage_is_poor(recording->sampled_time, recording->command_time)))
		return must_format("the total is a sum of samples, and %s has missed some",
				   recording->name);
	return NULL;
}

/* Sampling has a cost of its own, which the command pays. */
static bool are_sampled_alike(const struct comparison *comparison)
{
	const event_vector *before = &comparison->base.profile.catalog.events,
			   *after = &comparison->workspace->profile.catalog.events;

	for (size_t i = 0; i < comparison->events->count; i++) {
		const struct event *old = &before->at[comparison->events[SIDE_BASE].at[i]],
				   *own = comparison_event(comparison, i);

		if (old->flags != own->flags || old->frequency != own->frequency ||
		    old->period != own->period)
			return false;
	}
	return before->count == after->count && after->count == comparison->events->count &&
	       !comparison_differs_in(comparison, PROPERTY_SAMPLER);
}

static bool has_few_samples(const struct comparison *comparison)
{
	const struct total *total = comparison->totals.at;
	const struct profile *sides[] = { &comparison->base.profile,
					  &comparison->workspace->profile };

	for (enum side side = 0; side < SIDES; side++)
		if (total->is_of_cells &&
		    profile_samples(sides[side], sides[side]->totals) < FEWEST_SAMPLES_TO_JUDGE)
			return true;
	return false;
}

/* Wall time is often far noisier than CPU time, which matters only if it seems to have grown. */
static bool are_too_noisy(const total_vector *totals, double limit)
{
	bool is_blind = false;

	vector_each(total, totals) {
		double low =
			total->shift.estimate - shift_margin(total->shift, CHANCE_BELOW_INTERVAL);

		if (!total->is_watched)
			continue;
		if (total->shift.estimate > threshold_of(total, limit))
			return false;
		if (total == totals->at || percent_of_shift(low) > limit)
			is_blind |= least_visible(total, 0) > MAX(BLIND_PERCENT, limit);
	}
	return is_blind;
}

static const char *doubt_about_runs(const struct comparison *comparison, double limit)
{
	const struct total *total = comparison->totals.at;
	bool is_exact = counts_are_all(comparison->workspace);

	if (total->has_empty_run)
		return total->is_of_cells ? "in some run, nothing is left to judge"
					  : "some run took no time at all";
	if (!is_exact && !are_sampled_alike(comparison))
		return "the runs differ in their events, rate, stacks or sampler, which have a cost of their own";
	if (!is_exact && comparison_differs_in(comparison, "processor"))
		return "the runs were made on different processors";
	if (!is_exact && !total->shift.freedom)
		return "with one run on a side, a change can't be told from noise; record several with prec --runs, or count with callgrind";
	if (!is_exact && has_few_samples(comparison))
		return DOUBT_FEW_SAMPLES;
	return are_too_noisy(&comparison->totals, limit)
		       ? "the runs are too few, or differ too much, to be sure even of a doubling"
		       : NULL;
}

static char *doubt_about(struct comparison *comparison, double limit)
{
	char *doubt = NULL;

	for (enum side side = 0; side < SIDES; side++) {
		const struct profile *profile = &comparison_side(comparison, side)->profile;

		vector_each(recording, &profile->recordings)
			doubt = doubt
					?: doubt_about_recording(profile, recording,
								 comparison->totals.at);
	}
	AUTO_FREE char *of_recording = doubt;
	const char *reason = of_recording ?: doubt_about_runs(comparison, limit);

	return reason ? text_printable(reason) : NULL;
}

/* The first that trips; or else the first that may be over the limit; or NULL. */
static const struct total *find_suspect(const total_vector *totals, double limit, bool *trips)
{
	const struct total *suspect = NULL;

	vector_each(total, totals) {
		if (!total->is_watched || total->has_empty_run)
			continue;
		*trips = total->shift.estimate > threshold_of(total, limit);
		if (*trips)
			return total;
		if (!suspect && total->shift.standard_error &&
		    percent_of_shift(total->shift.estimate) > limit)
			suspect = total;
	}
	return suspect;
}

static void tell_what_could_be_seen(const struct comparison *comparison, double limit,
				    byte_buffer *text)
{
	AUTO_FREE char *runs = runs_describe(&comparison->runs);
	bool sees_waits = false;

	if (!comparison->totals.at->shift.freedom) {
		buffer_printf(text,
			      ". The counts are exact, so any growth beyond the limit shows.");
		return;
	}
	buffer_printf(text, ". These runs (%s) would catch, 19 times in 20, a slowdown of", runs);
	vector_each(total, &comparison->totals) {
		if (!total->is_watched || total->has_empty_run)
			continue;
		buffer_printf(text, "%s %.1f%% in %s", total == comparison->totals.at ? "" : " or",
			      least_visible(total, limit), total->name);
		sees_waits |= total->covers_waits;
	}
	buffer_printf(text, "%s.", sees_waits ? "" : ", but none that is only waiting");
	if (!comparison->runs.are_paired && !counts_are_all(comparison->workspace))
		buffer_printf(
			text,
			" The sides did not take turns, so a lasting change in the machine's speed would pass for the program's.");
}

static void tell_of_causes(struct comparison *comparison, const struct total *suspect,
			   struct gate_outcome *outcome, byte_buffer *text)
{
	if (total_grew_unseen(comparison, suspect)) {
		buffer_printf(text, " " UNSEEN_GROWTH);
		return;
	}
	causes_find(comparison, suspect, outcome);
	buffer_printf(text, "%s",
		      outcome->rows.count ? " What grew, in percent of the base's total:"
					  : " No single row stands out.");
}

struct gate_outcome gate_on_slowdown(struct comparison *comparison, double limit)
{
	struct gate_outcome outcome = { .gate = must_format("--fail-on-slowdown %g", limit),
					.doubt = doubt_about(comparison, limit),
					.tells_of_passing = true };
	const struct total *suspect = find_suspect(&comparison->totals, limit, &outcome.failed);
	AUTO_FREE char *change = total_describe(suspect ?: comparison->totals.at);
	byte_buffer text = { 0 };

	buffer_printf(&text, "%s", change);
	if (!outcome.doubt) {
		if (outcome.failed)
			buffer_printf(&text, " is over the limit");
		else
			buffer_printf(
				&text, " is %s",
				suspect ? "over the limit, but not beyond the spread between runs"
					: "not over the limit");
		tell_what_could_be_seen(comparison, limit, &text);
		outcome.least_visible = least_visible(comparison->totals.at, limit);
	}
	if (!outcome.doubt && outcome.failed)
		tell_of_causes(comparison, suspect, &outcome, &text);
	outcome.message = buffer_string(&text);
	return outcome;
}
