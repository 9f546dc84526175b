#include "report/output/document.h"

#include <inttypes.h>
#include <xxhash.h>

#include "common/base/text.h"
#include "report/profile/usage.h"
#include "report/workspace/miss_notes.h"
#include "report/workspace/shortfalls.h"

enum {
	FIGURE_WIDTH = 8,
	COUNTS_A_LINE = 3,
};

void document_free(struct document *document)
{
	arena_free(&document->strings);
	vector_free(&document->lines);
	vector_free(&document->pending);
}

struct document_line *document_line(struct document *document, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	AUTO_FREE char *end = must_vformat(format, arguments);

	va_end(arguments);
	buffer_append(&document->pending, end, strlen(end));
	const char *text = arena_strdup(&document->strings, buffer_string(&document->pending));

	document->pending.count = 0;
	return vector_push(&document->lines, { .text = text });
}

void document_link(struct document *document, struct document_link link)
{
	if (document->out || !link.kind)
		return;
	link.name = arena_strdup(&document->strings, link.name);
	vector_last(&document->lines).link = link;
}

void document_flush(struct document *document)
{
	if (!document->out)
		return;
	vector_each(line, &document->lines) {
		fputs(line->text, document->out);
		fputc('\n', document->out);
	}
	document->lines.count = 0;
	arena_free(&document->strings);
}

void document_flush_line(struct document *document)
{
	if (!document->out) {
		document_line(document, "%s", "");
		return;
	}
	if (document->lines.count)
		document_flush(document);
	vector_push(&document->pending, '\n');
	fwrite(document->pending.at, 1, document->pending.count, document->out);
	document->pending.count = 0;
}

uint64_t identity_of(uint64_t outer, const char *name)
{
	return XXH3_64bits_withSeed(name, strlen(name), outer);
}

static const char *scope_note(const struct event *event)
{
	if (event->flags & EVENT_NO_KERNEL)
		return ", user space only";
	return event->flags & EVENT_NO_USER ? ", kernel only" : "";
}

void document_add_header(struct document *document, const struct workspace *workspace)
{
	struct recording all = profile_overall(&workspace->profile);

	vector_each(recording, &workspace->profile.recordings) {
		AUTO_FREE char *name = text_printable(recording->name);
		struct usage usage;

		document_line(document, "# %-10s %s", "file", name);
		vector_each(property, &recording->properties)
			document_line(document, "# %-10s %s", property->name, property->value);
		AUTO_FREE char *used =
			recording_usage(recording, &usage) ? usage_describe(usage) : NULL;

		if (used)
			document_line(document, "# %-10s %s", "usage", used);
	}
	vector_each(event, &workspace->profile.catalog.events) {
		buffer_printf(&document->pending, "# %-10s %s (%s", "event", event->name,
			      event_source_name(event->source));
		if (event->frequency || event->period)
			buffer_printf(&document->pending,
				      event->frequency ? ", %" PRIu64 " Hz" : ", period %" PRIu64,
				      event->frequency ?: event->period);
		document_line(document, "%s)", scope_note(event));
	}
	if (counts_are_all(workspace)) {
		document_line(document, "#");
		return;
	}
	if (all.first_time <= all.last_time)
		document_line(document, "# %-10s %.6f to %.6f", "time",
			      (double)all.first_time / NS_PER_SECOND,
			      (double)all.last_time / NS_PER_SECOND);
	document_line(document, "# %-10s %" PRIu64, "samples", all.samples);
	document_line(document, "# %-10s %" PRIu64, "lost", all.lost);
	document_line(document, "# %-10s %" PRIu64, "throttled", all.throttles);
	document_line(document, "# %-10s %" PRIu64, "dropped", all.dropped);
	document_line(document, "#");
}

/* With their numbers, which --group-sort-idx takes, since not all have a column. */
static void add_counts(struct document *document, const struct workspace *workspace)
{
	const struct profile *profile = &workspace->profile;
	byte_buffer *line = &document->pending;

	buffer_printf(line, "# Exact counts, by callgrind");
	shortfalls_append(profile, line);
	buffer_printf(line, ":");
	for (size_t i = 0; i < workspace_event_count(workspace); i++) {
		if (i % COUNTS_A_LINE == 0) {
			document_line(document, "%s", "");
			buffer_printf(line, "#");
		}
		buffer_printf(line, "   [%zu] %s %" PRIu64, i, profile->catalog.events.at[i].name,
			      profile->totals[i].period);
	}
	document_line(document, "%s", "");
}

void document_add_totals(struct document *document, const struct workspace *workspace)
{
	const struct profile *profile = &workspace->profile;
	byte_buffer *line = &document->pending;

	if (counts_are_all(workspace)) {
		add_counts(document, workspace);
		return;
	}
	buffer_printf(line, "# Samples:");
	for (size_t i = 0; i < workspace_event_count(workspace); i++) {
		const struct event *event = &profile->catalog.events.at[i];

		buffer_printf(line, "%s %" PRIu64 " %s ", i ? "," : "", profile->totals[i].samples,
			      event->name);
		if (event->flags & EVENT_IS_WAITING)
			buffer_printf(line, "(%.3f s)",
				      (double)profile->totals[i].period / NS_PER_SECOND);
		else
			buffer_printf(line, "(%s%s)", event_source_name(event->source),
				      scope_note(event));
	}
	shortfalls_append(profile, line);
	document_line(document, "%s", "");
}

bool document_add_usage(struct document *document, const struct workspace *workspace)
{
	size_t runs = workspace->profile.recordings.count;
	struct usage usage;

	if (!profile_usage(&workspace->profile, &usage))
		return false;
	AUTO_FREE char *used = usage_describe(usage);

	if (runs > 1)
		document_line(document, "# Mean of %zu runs: %s", runs, used);
	else
		document_line(document, "# The command: %s", used);
	return true;
}

void document_add_event_list(struct document *document, const struct workspace *workspace,
			     const u32_vector *events)
{
	size_t column = 0;

	each_event(id, workspace, events) {
		const struct event *event = &workspace->profile.catalog.events.at[id];

		/* Counts have short names, which head their columns. */
		if (!counts_are_all(workspace))
			document_line(document, " event[%zu] = %s (%s)", column++, event->name,
				      event_source_name(event->source));
	}
	document_line(document,
		      "=====================================================================");
}

void document_add_remark(struct document *document, char *text)
{
	for (char *rest = text; rest;)
		document_line(document, "# %s", strsep(&rest, "\n"));
	free(text);
}

void document_add_miss_notes(struct document *document, const struct workspace *workspace,
			     bool of_types)
{
	AUTO_VECTOR string_vector sentences = { 0 };

	miss_notes_list(workspace, of_types, true, &sentences);
	vector_each(sentence, &sentences)
		document_add_remark(document, *sentence);
}

static int column_width(const struct figure *figure, const struct workspace *workspace,
			size_t event)
{
	size_t name = counts_are_all(workspace)
			      ? strlen(workspace->profile.catalog.events.at[event].name)
			      : 0;

	return MAX(FIGURE_WIDTH, 1 + MAX(name, figure_digits(figure, workspace, event)));
}

/* Most figures of a listing are 0, and printf() would take a sixth of the run over those. */
static void put_figure(byte_buffer *line, int width, int decimals, long double value)
{
	if (value) {
		buffer_printf(line, " %*.*Lf", width - 1, decimals, value);
		return;
	}
	char *end = (char *)memset(buffer_extend(line, width), ' ', width) + width;
	size_t length = decimals ? decimals + 2 : 1;

	memset(end - length, '0', length);
	if (decimals)
		end[-decimals - 1] = '.';
}

void document_put_figures(struct document *document, const struct workspace *workspace,
			  const u32_vector *events, struct shares shares)
{
	each_figure(figure, workspace)
		each_column(event, figure, workspace, events)
			put_figure(&document->pending, column_width(figure, workspace, event),
				   figure_decimals(figure),
				   figure_value(figure, workspace, &shares, event));
}

static void put_texts(struct document *document, const struct workspace *workspace,
		      const u32_vector *events, bool are_titles)
{
	each_figure(figure, workspace) {
		int width = 0;

		each_column(event, figure, workspace, events)
			width += column_width(figure, workspace, event);
		buffer_printf(&document->pending, "%*s", width, are_titles ? figure->title : "");
	}
}

void document_put_titles(struct document *document, const struct workspace *workspace,
			 const u32_vector *events)
{
	put_texts(document, workspace, events, true);
	if (!counts_are_all(workspace))
		return;
	document_line(document, "%s", "");
	each_figure(figure, workspace)
		each_column(event, figure, workspace, events)
			buffer_printf(&document->pending, "%*s",
				      column_width(figure, workspace, event),
				      workspace->profile.catalog.events.at[event].name);
}

void document_put_blank(struct document *document, const struct workspace *workspace,
			const u32_vector *events)
{
	put_texts(document, workspace, events, false);
}
