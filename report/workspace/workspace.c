#include "report/workspace/workspace.h"

#include <inttypes.h>

#include "common/binary/kernel/vmlinux.h"
#include "report/binaries/late_names.h"
#include "report/workspace/filter_terms.h"

/* A share of the run means nothing until its first and last samples are known. */
static struct error *anchor_times(const char *path, struct time_ranges *times)
{
	AUTO(profile_free) struct profile survey = { 0 };
	struct stat status;

	if (!strcmp(path, "-") || (!stat(path, &status) && S_ISFIFO(status.st_mode)))
		return error_new(
			"--time with percentages reads the recording twice, which a pipe doesn't allow\n"
			"save it to a file first");
	TRY(profile_load(&survey, path, &(struct tally_request){ .reads_times = true },
			 (struct load_observer){ 0 }));
	time_ranges_anchor(times, survey.recordings.at->first_time,
			   survey.recordings.at->last_time);
	return NULL;
}

struct tally_request report_tally_request(const struct report *report)
{
	struct tally_request request = report->options->tally;

	request.details = report->details;
	request.reads_times = report->options->header || report->options->format == FORMAT_SCRIPT ||
			      report->options->format == FORMAT_PPROF;
	return request;
}

static struct error *load_input(struct report *report, const char *path,
				struct load_observer observer)
{
	struct tally_request request = report_tally_request(report);
	AUTO_FREE struct time_range *ranges =
		must_copy(request.times.ranges.at, request.times.ranges.count * sizeof(*ranges));

	request.times.ranges.at = ranges;
	if (request.times.relative)
		TRY(anchor_times(path, &request.times));
	return profile_load(&report->profile, path, &request, observer);
}

struct error *report_init(struct report *report, const struct report_options *options)
{
	report->options = options;
	report->details = options->details;
	filter_copy(&report->typed_filter, &options->filter);
	report->filter = &report->typed_filter;
	report->sort_event = options->sort_event;
	report->percent_type = options->percent_type;
	report->show_samples = options->show_samples;
	if (options->debuginfod)
		TRY(debuginfod_create(&report->servers));
	report->code = code_index_create(
		&report->profile,
		(struct binary_search){ options->symfs, report->servers, options->vmlinux });
	report->typing = typing_create(&report->profile, report->code);
	return NULL;
}

struct error *report_check_events(const struct report *report)
{
	if (!report->sort_event || report->sort_event < report_event_count(report))
		return NULL;
	return error_new(
		"--group-sort-idx: there is no event %zu; the recording has %zu, counted from 0",
		report->sort_event, report_event_count(report));
}

struct error *report_check_vmlinux(const struct report *report)
{
	AUTO(elf_file_destroy_at) struct elf_file *file = NULL;
	const char *other = NULL;

	/* The two sides of a comparison may well be different kernels. */
	if (!report->options->vmlinux || report->options->base)
		return NULL;
	TRY(vmlinux_open(report->options->vmlinux, &file));
	vector_each(binary, &report->profile.catalog.binaries) {
		if (binary->kind != BINARY_KERNEL)
			continue;
		if (elf_file_has_identity(file, binary->key.build_id))
			return NULL;
		other = !other || strcmp(binary->key.build_id, other) > 0 ? binary->key.build_id
									  : other;
	}
	return other ? vmlinux_mismatch(file, other, "the recorded") : NULL;
}

struct error *report_load(struct report *report, struct load_observer observer)
{
	const struct report_options *options = report->options;

	vector_each(path, &options->inputs)
		TRY(load_input(report, *path, observer));
	TRY(report_check_events(report));
	TRY(report_check_vmlinux(report));
	late_names_apply(&report->profile, report->code);
	/* Whoever saw each batch has filtered it by now. */
	if (!observer.see_batch)
		filter_terms_resolve(report);
	if (!options->browses && options->view != VIEW_ANNOTATION && report->details & DETAIL_DATA)
		code_expect_only_sampled_types(report->code);
	if (options->needs_lines)
		code_expect_lines(report->code);
	return NULL;
}

bool report_has_latencies(const struct report *report)
{
	for (size_t event = 0; event < report_event_count(report); event++)
		if (report->profile.totals[event].weight)
			return true;
	return false;
}

bool report_has_stacks(const struct report *report)
{
	vector_each(event, &report->profile.catalog.events)
		if (event->flags & EVENT_HAS_STACKS)
			return true;
	return false;
}

struct paths report_paths(struct report *report, bool with_lines)
{
	return (struct paths){ .catalog = &report->profile.catalog,
			       .code = report->code,
			       .with_lines = with_lines,
			       .with_inlines = !report->options->no_inline };
}

void report_free(struct report *report)
{
	key_table_free(&report->lines);
	filter_free(&report->typed_filter);
	key_table_free(&report->placed_symbols);
	typing_destroy(report->typing);
	code_index_destroy(report->code);
	debuginfod_destroy(report->servers);
	profile_free(&report->profile);
}

int report_compare_costs(const struct report *report, const struct cost *a, const struct cost *b)
{
	int order = COMPARE(b[report->sort_event].period, a[report->sort_event].period);

	for (size_t event = 0; !order && event < report_event_count(report); event++)
		order = COMPARE(b[event].period, a[event].period);
	return order;
}

bool report_reaches(const struct report *report, const struct cost *costs,
		    const struct cost *wholes, double percent)
{
	for (size_t event = 0; event < report_event_count(report); event++)
		if (costs[event].samples &&
		    percent_of(costs[event].period, wholes[event].period) >= percent)
			return true;
	return false;
}
