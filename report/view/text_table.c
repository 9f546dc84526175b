/* Prints a hist. */
#include <inttypes.h>

#include "common/base/text.h"
#include "report/view/text.h"

enum {
	INDENT = 3,
	GAP = 2,
	PERCENT_WIDTH = 8,
	COUNT_WIDTH = 9,
	WIDEST_KEY = 48, /* a longer label pushes its own row out, and no other */
};

struct table {
	const struct hist *hist;
	FILE *out;
	size_t event_count;
	size_t event_widths[MAX_EVENTS];
	size_t *key_widths;
	size_t deepest_indent;
};

static void repeat(char character, size_t count, FILE *out)
{
	while (count--)
		putc_unlocked(character, out);
}

static void measure(struct table *table)
{
	const struct hist *hist = table->hist;

	for (size_t i = 0; i < table->event_count; i++)
		table->event_widths[i] =
			MAX(text_width(hist->report->profile.catalog.events.at[i].name),
			    PERCENT_WIDTH - 1);
	for (size_t i = 0; i < hist->keys->count; i++)
		table->key_widths[i] = strlen(hist->keys->at[i]->title);
	vector_each(row, &hist->rows) {
		/* The last column needs no padding, only its dots. */
		if (row->label.text && row->level < hist->keys->count) {
			size_t width = text_width(row->label.text);

			table->key_widths[row->level - 1] =
				MAX(table->key_widths[row->level - 1], MIN(width, WIDEST_KEY));
		}
	}
	table->deepest_indent = hist->flat ? 0 : INDENT * (hist->keys->count - 1);
}

static size_t count_width(const struct table *table, size_t event)
{
	return table->event_count == 1 ? COUNT_WIDTH : table->event_widths[event] + strlen("(n)");
}

static void print_titles(const struct table *table, bool as_dots)
{
	const struct hist *hist = table->hist;
	const struct event *events = hist->report->profile.catalog.events.at;
	FILE *out = table->out;

	fputs("# ", out);
	for (size_t i = 0; i < table->event_count; i++) {
		repeat(as_dots ? '.' : ' ', i ? GAP : 0, out);
		if (as_dots)
			repeat('.', table->event_widths[i], out);
		else
			text_print_padded(events[i].name, table->event_widths[i], out);
	}
	repeat(' ', MAX(table->deepest_indent + 1, GAP), out);
	for (size_t i = 0; hist->report->options->show_samples && i < table->event_count; i++) {
		AUTO_FREE char *title = table->event_count == 1
						? must_strdup("Samples")
						: must_format("%s(n)", events[i].name);

		repeat(as_dots ? '.' : ' ',
		       count_width(table, i) - (as_dots ? 0 : text_width(title)), out);
		fprintf(out, "%s  ", as_dots ? "" : title);
	}
	for (size_t i = 0; i < hist->keys->count; i++) {
		bool is_last = i + 1 == hist->keys->count;

		if (as_dots)
			repeat('.', table->key_widths[i], out);
		else
			text_print_padded(hist->keys->at[i]->title,
					  is_last ? 0 : table->key_widths[i], out);
		fputs(is_last ? "\n" : "  ", out);
	}
}

static void print_figures(const struct table *table, uint32_t row, size_t indent)
{
	const struct cost *costs = hist_costs(table->hist, row),
			  *wholes = hist_wholes(table->hist, row);
	FILE *out = table->out;

	repeat(' ', indent, out);
	for (size_t i = 0; i < table->event_count; i++) {
		fprintf(out, "%7.2f%%", percent_of(costs[i].period, wholes[i].period));
		repeat(' ', table->event_widths[i] + GAP - PERCENT_WIDTH, out);
	}
	repeat(' ', MAX(table->deepest_indent + 1, GAP) - indent, out);
	for (size_t i = 0; table->hist->report->options->show_samples && i < table->event_count;
	     i++)
		fprintf(out, "%*" PRIu64 "  ", (int)count_width(table, i), costs[i].samples);
}

static void print_rows(const struct table *table, uint32_t parent)
{
	const struct hist *hist = table->hist;

	hist_each_child(row, hist, parent)
	{
		size_t own = hist->rows.at[*row].level - 1;

		print_figures(table, *row, hist->flat ? 0 : INDENT * own);
		for (size_t i = 0; i < own; i++) {
			text_print_padded(hist->flat ? hist_label(hist, *row, i)->text : "",
					  table->key_widths[i], table->out);
			repeat(' ', GAP, table->out);
		}
		fputs(hist->rows.at[*row].label.text, table->out);
		putc_unlocked('\n', table->out);
		print_rows(table, *row);
	}
}

void text_print_hist(const struct hist *hist, FILE *out)
{
	AUTO_FREE size_t *key_widths = must_calloc(hist->keys->count, sizeof(*key_widths));
	struct table table = { .hist = hist,
			       .out = out,
			       .event_count = report_event_count(hist->report),
			       .key_widths = key_widths };

	measure(&table);
	text_print_totals(hist->report, out);
	fputs("#\n", out);
	print_titles(&table, false);
	print_titles(&table, true);
	print_rows(&table, 0);
}
