/* The parts that the text views share. */
#include <inttypes.h>

#include "common/base/text.h"
#include "report/view/text.h"

static void print_rate(const struct event *event, FILE *out)
{
	if (event->frequency)
		fprintf(out, ", %" PRIu64 " Hz", event->frequency);
	else if (event->period)
		fprintf(out, ", period %" PRIu64, event->period);
}

static const char *scope_note(const struct event *event)
{
	if (event->flags & EVENT_NO_KERNEL)
		return ", user space only";
	return event->flags & EVENT_NO_USER ? ", kernel only" : "";
}

void text_print_header(const struct report *report, FILE *out)
{
	struct recording all = profile_overall(&report->profile);

	vector_each(recording, &report->profile.recordings) {
		AUTO_FREE char *name = text_printable(recording->name);

		fprintf(out, "# %-10s %s\n", "file", name);
		vector_each(property, &recording->properties)
			fprintf(out, "# %-10s %s\n", property->name, property->value);
	}
	vector_each(event, &report->profile.catalog.events) {
		fprintf(out, "# %-10s %s (%s", "event", event->name,
			event_source_name(event->source));
		print_rate(event, out);
		fprintf(out, "%s)\n", scope_note(event));
	}
	if (all.first_time <= all.last_time)
		fprintf(out, "# %-10s %.6f to %.6f\n", "time",
			(double)all.first_time / NS_PER_SECOND,
			(double)all.last_time / NS_PER_SECOND);
	fprintf(out, "# %-10s %" PRIu64 "\n# %-10s %" PRIu64 "\n# %-10s %" PRIu64 "\n#\n",
		"samples", all.samples, "lost", all.lost, "throttled", all.throttles);
}

void text_print_totals(const struct report *report, FILE *out)
{
	const struct profile *profile = &report->profile;
	struct recording all = profile_overall(profile);

	fputs("# Samples:", out);
	for (size_t i = 0; i < report_event_count(report); i++) {
		const struct event *event = &profile->catalog.events.at[i];

		fprintf(out, "%s %" PRIu64 " %s (%s%s)", i ? "," : "", profile->totals[i].samples,
			event->name, event_source_name(event->source), scope_note(event));
	}
	if (all.lost)
		fprintf(out, "; %" PRIu64 " lost", all.lost);
	if (profile->cut_stacks)
		fprintf(out, "; %" PRIu64 " stacks cut", profile->cut_stacks);
	if (all.throttles)
		fprintf(out, "; throttled %" PRIu64 " times", all.throttles);
	fputs(profile_is_complete(profile) ? "\n" : "; the recording is incomplete\n", out);
}

void text_print_event_list(const struct report *report, const u32_vector *events, FILE *out)
{
	for (size_t i = 0; i < (events ? events->count : report_event_count(report)); i++) {
		const struct event *event =
			&report->profile.catalog.events.at[events ? events->at[i] : i];

		fprintf(out, " event[%zu] = %s (%s)\n", i, event->name,
			event_source_name(event->source));
	}
	fputs("=====================================================================\n", out);
}

void text_print_padded(const char *text, size_t width, FILE *out)
{
	size_t used = text_width(text);

	fputs(text, out);
	for (; used < width; used++)
		putc_unlocked(' ', out);
}

const char *text_binary_path(struct report *report, uint32_t binary)
{
	struct catalog *catalog = &report->profile.catalog;

	return catalog_printable(catalog, catalog->binaries.at[binary].paths.at[0]);
}
