#include "report/report.h"

#include <inttypes.h>

#include "report/profile/load.h"

static unsigned details_needed(const struct report_options *options)
{
	unsigned details = filter_details(&options->filter);

	if (options->view != VIEW_TABLE)
		return details | TYPING_DETAILS;
	vector_each(key, &options->keys)
		details |= (*key)->details;
	return details;
}

/* A share of the run means nothing until its first and last samples are known. */
static struct error *anchor_times(const char *path, struct time_ranges *times)
{
	AUTO(profile_free) struct profile survey = { 0 };
	struct stat status;

	if (!strcmp(path, "-") || (!stat(path, &status) && S_ISFIFO(status.st_mode)))
		return error_new(
			"--time with percentages reads the recording twice, which a pipe doesn't allow\n"
			"save it to a file first");
	TRY(profile_load(&survey, path, &(struct tally_request){ .reads_times = true }));
	time_ranges_anchor(times, survey.recordings.at->first_time,
			   survey.recordings.at->last_time);
	return NULL;
}

static struct error *load_input(struct report *report, const char *path)
{
	struct tally_request request = report->options->tally;
	AUTO_FREE struct time_range *ranges =
		must_copy(request.times.ranges.at, request.times.ranges.count * sizeof(*ranges));

	request.details = details_needed(report->options);
	request.times.ranges.at = ranges;
	request.reads_times = report->options->header;
	if (request.times.relative)
		TRY(anchor_times(path, &request.times));
	return profile_load(&report->profile, path, &request);
}

struct error *report_load(struct report *report, const struct report_options *options)
{
	report->options = options;
	report->binaries =
		(struct binary_set){ .catalog = &report->profile.catalog, .symfs = options->symfs };
	report->typing = typing_create(&report->profile, &report->binaries);
	vector_each(path, &options->inputs)
		TRY(load_input(report, *path));
	binary_set_name_functions(&report->binaries, &report->profile.catalog);
	if (options->view != VIEW_ANNOTATION &&
	    (details_needed(options) & TYPING_DETAILS) == TYPING_DETAILS)
		typing_prepare_for_cells(report->typing);
	if (options->sort_event && options->sort_event >= report_event_count(report))
		return error_new("--group-sort-idx: there is no event %" PRIu64
				 "; the recording has %zu, counted from 0",
				 options->sort_event, report_event_count(report));
	return NULL;
}

void report_free(struct report *report)
{
	typing_destroy(report->typing);
	binary_set_free(&report->binaries);
	profile_free(&report->profile);
}

int report_compare_costs(const struct report *report, const struct cost *a, const struct cost *b)
{
	int order = COMPARE(b[report->options->sort_event].period,
			    a[report->options->sort_event].period);

	for (size_t event = 0; !order && event < report_event_count(report); event++)
		order = COMPARE(b[event].period, a[event].period);
	return order;
}

bool report_reaches_limit(const struct report *report, const struct cost *costs,
			  const struct cost *wholes)
{
	for (size_t event = 0; event < report_event_count(report); event++)
		if (percent_of(costs[event].period, wholes[event].period) >=
		    report->options->percent_limit)
			return true;
	return false;
}
