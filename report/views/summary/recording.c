/* Says what was recorded, when, and which part of it the report is about. */
#include <inttypes.h>
#include <time.h>

#include "common/base/text.h"
#include "report/profile/usage.h"
#include "report/views/summary/ranking.h"
#include "report/views/summary/summary.h"

/* By their names alone. A command line may hold secrets, so only --header shows that. */
static char *name_programs(struct workspace *workspace)
{
	const struct profile *profile = &workspace->profile;
	AUTO(ranking_free) ranking programs = { 0 };

	vector_each(cell, &profile->cells)
		ranking_add(&programs,
			    (struct ranked_key){
				    .name = catalog_process_of(&profile->catalog, cell->key.task)
						    ->name.text },
			    cell->cost.samples);
	ranking_sort(&programs);
	return programs.count ? ranking_list(&programs) : must_strdup("No samples");
}

/* "" unless all recordings agree. */
static const char *common_property(const struct profile *profile, const char *name)
{
	const char *first = recording_property(profile->recordings.at, name);

	vector_each(recording, &profile->recordings)
		if (strcmp(first, recording_property(recording, name)))
			return "";
	return first;
}

static char *describe_occasion(const struct profile *profile)
{
	const char *processor = common_property(profile, "processor"),
		   *cpus = common_property(profile, "cpus");
	size_t count = profile->recordings.count;
	uint64_t start = UINT64_MAX, length = 0;
	byte_buffer text = { 0 };
	struct tm fields;
	char date[64];

	vector_each(recording, &profile->recordings) {
		start = MIN(start, recording_start(recording) ?: UINT64_MAX);
		length += recording->last_time - MIN(recording->first_time, recording->last_time);
	}
	AUTO_FREE char *span = usage_format_time((double)length),
		       *file = text_printable(text_base_name(profile->recordings.at->name));

	if (count > 1)
		buffer_printf(&text, "%zu recordings", count);
	else
		buffer_printf(&text, "%s", file);
	if (length)
		buffer_printf(&text, ", %s long%s", span, count > 1 ? " in all" : "");
	if (start != UINT64_MAX && gmtime_r(&(time_t){ (time_t)start }, &fields) &&
	    strftime(date, sizeof(date), "%F at %R UTC", &fields))
		buffer_printf(&text, ", %s %s", count > 1 ? "the first from" : "recorded on", date);
	if (*processor)
		buffer_printf(&text, ", on %s", processor);
	if (*processor && *cpus)
		buffer_printf(&text, " with %s CPU%s", cpus, strcmp(cpus, "1") ? "s" : "");
	buffer_printf(&text, ".");
	return buffer_string(&text);
}

static void append_names(byte_buffer *text, const char *option, const string_vector *names)
{
	vector_each(name, names) {
		AUTO_FREE char *printable = text_printable(*name);

		buffer_printf(text, "%s%s", name == names->at ? option : ",", printable);
	}
}

static void append_numbers(byte_buffer *text, const char *option, const u32_vector *numbers)
{
	vector_each(number, numbers)
		buffer_printf(text, "%s%u", number == numbers->at ? option : ",", *number);
}

static void append_moment(byte_buffer *text, uint64_t time)
{
	if (time && time != UINT64_MAX)
		buffer_printf(text, "%.6f", (double)time / NS_PER_SECOND);
}

/* The filters that choose which samples are read at all. */
static void describe_reading(struct summary *summary)
{
	const struct workspace *workspace = summary->workspace;
	const struct time_ranges *asked = &workspace->load->tally.times;
	AUTO_VECTOR byte_buffer options = { 0 };

	append_numbers(&options, " --cpu ", &workspace->load->tally.cpus);
	vector_each(range, &asked->ranges) {
		buffer_printf(&options, range == asked->ranges.at ? " --time " : " ");
		if (asked->relative) {
			buffer_printf(&options, "%.4g%%-%.4g%%",
				      percent_of(range->first, NS_PER_SECOND),
				      percent_of(range->last, NS_PER_SECOND));
			continue;
		}
		append_moment(&options, range->first);
		buffer_printf(&options, ",");
		append_moment(&options, range->last);
	}
	if (options.count)
		vector_push(&summary->filters,
			    must_format("Only the samples of%s were read, and shares are of those.",
					buffer_string(&options)));
}

static double percent_kept(struct workspace *workspace, size_t metric)
{
	AUTO(paths_forget) struct paths paths = workspace_paths(workspace, false);
	struct cost kept[MAX_EVENTS] = { 0 };

	vector_each(cell, &workspace->profile.cells)
		if (workspace_counts(workspace, &paths, cell))
			cost_add(&kept[cell->key.event], cell->cost);
	return metric_percent(workspace, metric, kept);
}

static void describe_hiding(struct summary *summary)
{
	struct workspace *workspace = summary->workspace;
	const struct filter *filter = workspace->filter;
	AUTO_VECTOR byte_buffer options = { 0 };

	append_names(&options, " --comms ", &filter->comms);
	append_names(&options, " --dsos ", &filter->dsos);
	append_names(&options, " --symbols ", &filter->symbols);
	append_numbers(&options, " --pid ", &filter->pids);
	append_numbers(&options, " --tid ", &filter->tids);
	if (!options.count || !workspace_event_count(workspace))
		return;
	size_t metric = metric_of_run(workspace);

	vector_push(
		&summary->filters,
		workspace->display.totals_are_filtered
			? must_format("Only what matches%s is shown, and shares are of that.",
				      buffer_string(&options))
			: must_format(
				  "Only what matches%s is shown: %.2f%% of %s. Shares are of the whole.",
				  buffer_string(&options), percent_kept(workspace, metric),
				  summary_whole(workspace, metric)));
}

void summary_describe_recording(struct summary *summary, const char *subject)
{
	const struct workspace *workspace = summary->workspace;
	AUTO_FREE char *types = subject ? text_printable(subject) : NULL;

	summary->programs = name_programs(summary->workspace);
	summary->occasion = describe_occasion(&workspace->profile);
	describe_reading(summary);
	describe_hiding(summary);
	if (types)
		vector_push(&summary->filters,
			    must_format("Of the types, only %s is shown.", types));
	if (workspace->display.percent_limit)
		vector_push(&summary->filters, must_format("Rows and types under %g%% are hidden.",
							   workspace->display.percent_limit));
}
