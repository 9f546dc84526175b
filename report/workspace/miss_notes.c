#include "report/workspace/miss_notes.h"

#include <math.h>

#include "report/profile/data_source.h"
#include "report/workspace/metrics.h"
#include "report/workspace/skid_notes.h"

#define WORTH_A_DOUBT 5.0 /* percent of the run */

enum {
	/* Seeing none of that many rules out that the lines fit in L2. */
	ENOUGH_REPEATS = 8,
	ENOUGH_SAMPLES = 200,
	MANY_THREADS = 16,
};

/* How many times longer the recording should be; 1 or less if it will do. */
static double shortfall(const struct profile *profile)
{
	const struct miss_support *support = &profile->miss_support;
	double times =
		(double)ENOUGH_SAMPLES / MAX(profile_busy(profile, profile->totals).samples, 1);

	/* Repeats grow as the square of the samples. */
	if (percent_of(support->cold_time, support->time) >= WORTH_A_DOUBT)
		times = fmax(times, sqrt(ENOUGH_REPEATS / fmax(support->expected_repeats, 1e-6)));
	return times;
}

static char *too_few_samples(const struct profile *profile)
{
	const struct miss_support *support = &profile->miss_support;
	/* Twice, so that a run of that length is clear of the limit. */
	double times = ceil(2 * shortfall(profile));

	/* More of them would tell little more. */
	if (support->repeats_if_one_thread > MANY_THREADS * support->expected_repeats)
		return must_format("Each thread has too few samples to be sure what misses.\n"
				   "Sample %.0f times as often, with prec -F.",
				   times);
	return must_format(
		"There are too few samples to be sure what misses.\n"
		"Record %.0f times as long (%.0f s of CPU time), or raise the rate as much with prec -F.",
		times,
		ceil(times * (double)profile_busy(profile, profile->totals).time / NS_PER_SECOND));
}

char *miss_note_on_hardware(const struct profile *profile)
{
	const event_vector *events = &profile->catalog.events;
	bool lacks_stores = false;

	if (profile_estimates_misses(profile) || !profile_busy(profile, profile->totals).time)
		return NULL;
	vector_each(event, events)
		lacks_stores |= event_has_levels(event) && !event_has_time(events, event);
	return must_format(
		"Time and Miss are shares of the total latency of the sampled %s, and not of the run.\n"
		"For what a fix could gain, record with prec --memory-source timer.",
		lacks_stores ? "loads" : "accesses");
}

void miss_notes_list(const struct workspace *workspace, bool of_types, bool legend,
		     string_vector *sentences)
{
	const struct profile *profile = &workspace->profile;
	bool is_estimate = profile_estimates_misses(profile);

	if (!profile_busy(profile, profile->totals).time || skid_is_inconclusive(profile))
		return;
	double misses = metric_miss_percent(workspace, profile->totals);
	double unknown = metric_unknown_percent(workspace, profile->totals);
	bool is_short = is_estimate && shortfall(profile) > 1;

	if (of_types && misses < NEXT_TO_NO_MISSES && !is_short && unknown < MUCH_UNKNOWN)
		vector_push(
			sentences,
			must_format(
				"Nothing misses the cache to speak of: %s%.1f%% of the time is waits beyond L2.",
				is_estimate ? "an estimated " : "", misses));
	else if (legend && is_estimate)
		vector_push(
			sentences,
			must_format(
				"Time and Miss are shares of %s. Miss is the estimated wait beyond L2: %.1f%% in all.",
				metric_run_name(workspace), misses));
	if (!is_estimate)
		vector_push(sentences, miss_note_on_hardware(profile));
	if (is_short)
		vector_push(sentences, too_few_samples(profile));
	if (unknown >= MUCH_UNKNOWN)
		vector_push(
			sentences,
			must_format(
				"For %.0f%% of %s it is unknown whether the accesses missed, as they left no address.",
				unknown, metric_run_name(workspace)));
}

void miss_notes_add(struct workspace *workspace, bool of_types)
{
	AUTO(string_vector_free) string_vector sentences = { 0 };

	miss_notes_list(workspace, of_types, false, &sentences);
	vector_each(sentence, &sentences)
		note_add(workspace, NOTE_REMARK, "%s", *sentence);
}
