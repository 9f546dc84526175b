#include "report/views/table/table_layout.h"

#include <inttypes.h>
#include <math.h>

#include "common/base/numbers.h"
#include "common/base/text.h"
#include "report/output/figures.h"

enum {
	INDENT = 3,
	GAP = 2,
	PERCENT_WIDTH = 8,
	COUNT_WIDTH = 9,
	NARROWEST_KEY = 10,
	ROOM_FOR_NAMES = 35,
	WIDEST_KEY = 48, /* a longer label pushes its own row out, and no other */
};

static void repeat(char character, size_t count, byte_buffer *line)
{
	memset(buffer_extend(line, count), character, count);
}

static void append_text(const char *text, byte_buffer *line)
{
	buffer_append(line, text, strlen(text));
}

static size_t label_width(const struct label *label)
{
	return text_width(label->text) + strlen(function_mark_text(label->mark));
}

static void add_columns(struct table_layout *layout, const char *only_title, const char *suffix)
{
	const event_vector *events = &layout->hist->workspace->profile.catalog.events;

	vector_each(event, &layout->events) {
		vector_push(&layout->titles,
			    only_title && events->count == 1
				    ? must_strdup(only_title)
				    : must_format("%s%s", events->at[*event].name, suffix));
		vector_push(&layout->widths,
			    MAX(text_width(vector_last(&layout->titles)), PERCENT_WIDTH - 1));
	}
}

/* The first figure has the columns in front, and the others that tables have follow those. */
static void add_later_columns(struct table_layout *layout, const struct figure *figure,
			      bool is_inclusive)
{
	const struct workspace *workspace = layout->hist->workspace;
	const event_vector *events = &workspace->profile.catalog.events;

	each_column(event, figure, workspace, &layout->events) {
		struct later_column column = { figure, event, .is_inclusive = is_inclusive };

		if (figure->overall) {
			column.title = must_format("%s%s", figure->title,
						   is_inclusive ? "(children)" : "");
			column.width = MAX(PERCENT_WIDTH, strlen(column.title));
		} else if (events->count == 1) {
			column.title = must_strdup(figure->title);
			column.width = MAX(COUNT_WIDTH, strlen(figure->title));
		} else {
			column.title = must_format("%s(%s)", events->at[event].name, figure->brief);
			column.width = MAX(text_width(events->at[event].name), PERCENT_WIDTH - 1) +
				       strlen("()") + strlen(figure->brief);
		}
		column.width = MAX(column.width, figure_digits(figure, workspace, event));
		vector_push(&layout->later, column);
	}
}

/* Where counts would leave names no room, the plain accesses give way, and then L1's misses. */
static void choose_events(struct table_layout *layout, size_t columns)
{
	const struct workspace *workspace = layout->hist->workspace;
	size_t room = (columns - MIN(columns, ROOM_FOR_NAMES)) / (PERCENT_WIDTH + 1), wanted = 0;

	for (size_t event = 0; event < workspace_event_count(workspace); event++)
		wanted += event_has_columns(workspace, event, layout->hist->type_level);
	for (size_t event = 0; event < workspace_event_count(workspace); event++) {
		if (!event_has_columns(workspace, event, layout->hist->type_level))
			continue;
		if (wanted > room && counts_are_all(workspace) &&
		    event != hist_metric(layout->hist) &&
		    !number_set_has(&workspace->deepest_counts, event))
			wanted--;
		else
			vector_push(&layout->events, event);
	}
}

void table_layout_measure(struct table_layout *layout, const struct hist *hist, size_t columns)
{
	const sort_key_vector *keys = hist->request.keys;

	layout->hist = hist;
	choose_events(layout, columns);
	layout->deepest_indent = hist->request.flat ? 0 : INDENT * (keys->count - 1);
	if (hist->request.inclusive)
		add_columns(layout, "Children", "(children)");
	add_columns(layout, hist->request.inclusive ? "Self" : NULL,
		    hist->request.inclusive ? "(self)" : "");
	each_figure(figure, hist->workspace) {
		if (figure->overall && hist->request.inclusive)
			add_later_columns(layout, figure, true);
		if (figure->brief)
			add_later_columns(layout, figure, false);
	}
	if (hist->reaches.count)
		vector_push(&layout->later,
			    { .title = must_strdup("Reach"), .width = COUNT_WIDTH + 1 });
	vector_each(key, keys)
		vector_push(&layout->key_widths, strlen((*key)->title));
	vector_each(row, &hist->rows) {
		/* The last column needs no padding. */
		if (row->label.text && row->level < keys->count) {
			uint32_t *widest = &layout->key_widths.at[row->level - 1];
			size_t width = label_width(&row->label);

			*widest = MAX(*widest, MIN(width, WIDEST_KEY));
		}
	}
}

void table_layout_compact(struct table_layout *layout, size_t columns)
{
	size_t keys = layout->key_widths.count;

	layout->is_compact = true;
	vector_each(width, &layout->widths)
		columns -= MIN(columns, *width + GAP);
	vector_each(column, &layout->later)
		columns -= MIN(columns, column->width + GAP);
	for (size_t i = 0; i + 1 < keys; i++)
		layout->key_widths.at[i] = layout->hist->request.flat
						   ? MIN(layout->key_widths.at[i],
							 MAX(columns / (keys + 1), NARROWEST_KEY))
						   : 0;
}

void table_layout_free(struct table_layout *layout)
{
	vector_free(&layout->events);
	string_vector_free(&layout->titles);
	vector_each(column, &layout->later)
		free(column->title);
	vector_free(&layout->later);
	vector_free(&layout->widths);
	vector_free(&layout->key_widths);
}

static void append_title(const char *title, size_t width, bool as_dots, byte_buffer *line)
{
	append_text(as_dots ? "" : title, line);
	repeat(as_dots ? '.' : ' ', width - (as_dots ? 0 : MIN(text_width(title), width)), line);
}

void table_layout_titles(const struct table_layout *layout, bool as_dots, byte_buffer *line)
{
	const struct hist *hist = layout->hist;

	for (size_t i = 0; i < layout->titles.count; i++)
		append_title(layout->titles.at[i],
			     layout->widths.at[i] + (i + 1 < layout->titles.count ? GAP : 0),
			     as_dots, line);
	repeat(' ', MAX(layout->deepest_indent + 1, GAP), line);
	vector_each(column, &layout->later) {
		repeat(as_dots ? '.' : ' ', column->width - text_width(column->title), line);
		append_title(column->title, text_width(column->title), as_dots, line);
		repeat(' ', GAP, line);
	}
	for (size_t i = 0; i < hist->request.keys->count; i++) {
		append_text(!i						? ""
			    : layout->is_compact && !hist->request.flat ? " / "
									: "  ",
			    line);
		append_title(hist->request.keys->at[i]->title, layout->key_widths.at[i], as_dots,
			     line);
	}
}

/* As "%7.2f%%" would, in a tenth of the time. */
static void append_percent(double percent, byte_buffer *line)
{
	char *text = buffer_extend(line, PERCENT_WIDTH);
	uint64_t hundredths = llrintl(100.0L * MIN(percent, 9999.99));

	memcpy(text, "   0.00%", PERCENT_WIDTH);
	for (int at = PERCENT_WIDTH - 2; hundredths;
	     at -= 1 + (at == PERCENT_WIDTH - 3), hundredths /= 10)
		text[at] = '0' + hundredths % 10;
}

/* `self` is NULL on the line of a call, which has only the first set of columns. */
static void append_later_column(const struct hist *hist, const struct later_column *column,
				uint32_t row, const struct cost *costs, const struct cost *self,
				byte_buffer *line)
{
	const struct figure *figure = column->figure;
	struct shares shares =
		SHARES(self && !column->is_inclusive ? self : costs, hist_wholes(hist, row));

	if (!figure) {
		AUTO_FREE char *reach = reach_text(self ? hist_reach(hist, row) : 0);

		buffer_printf(line, "%*s", (int)column->width, reach);
	} else if (!figure->overall) {
		buffer_printf(line, "%*.*Lf", (int)column->width, figure_decimals(figure),
			      figure->value(&shares, column->event));
	} else if (self || column->is_inclusive == hist->request.inclusive) {
		repeat(' ', column->width - PERCENT_WIDTH, line);
		append_percent(figure->overall(hist->workspace, shares.costs), line);
	} else {
		repeat(' ', column->width, line);
	}
	repeat(' ', GAP, line);
}

static void append_figures(const struct table_layout *layout, uint32_t row,
			   const struct cost *costs, const struct cost *self, byte_buffer *line)
{
	const struct hist *hist = layout->hist;
	const struct cost *wholes = hist_wholes(hist, row);
	size_t events = layout->events.count,
	       indent = hist->request.flat ? 0 : INDENT * (hist->rows.at[row].level - 1);

	repeat(' ', indent, line);
	for (size_t i = 0; i < layout->titles.count; i++) {
		uint32_t event = layout->events.at[i < events ? i : i - events];

		if (i < events || self)
			append_percent(percent_of((i < events ? costs : self)[event].period,
						  wholes[event].period),
				       line);
		else
			repeat(' ', PERCENT_WIDTH, line);
		repeat(' ', layout->widths.at[i] + GAP - PERCENT_WIDTH, line);
	}
	repeat(' ', MAX(layout->deepest_indent + 1, GAP) - indent, line);
	vector_each(column, &layout->later)
		append_later_column(hist, column, row, costs, self, line);
}

static void cut_to_width(byte_buffer *line, size_t start, size_t width)
{
	if (text_width(buffer_string(line) + start) <= width)
		return;
	while (line->count > start && text_width(buffer_string(line) + start) >= width)
		while ((line->at[--line->count] & 0xc0) == 0x80)
			;
	append_text(">", line);
}

void table_layout_row(const struct table_layout *layout, uint32_t row, byte_buffer *line)
{
	const struct hist *hist = layout->hist;
	size_t own = hist->rows.at[row].level - 1;

	append_figures(layout, row, hist_costs(hist, row), hist_self_costs(hist, row), line);
	for (size_t i = 0; i <= own; i++) {
		const struct label *label = i == own || hist->request.flat
						    ? hist_label(hist, row, i)
						    : &(struct label){ .text = "" };

		size_t start = line->count, width = layout->key_widths.at[i];

		append_text(label->text, line);
		append_text(function_mark_text(label->mark), line);
		if (i == own)
			break;
		if (layout->is_compact)
			cut_to_width(line, start, width);
		repeat(' ', GAP + width - MIN(text_width(buffer_string(line) + start), width),
		       line);
	}
}

void table_layout_call(const struct table_layout *layout, uint32_t row, enum tree_kind kind,
		       const struct call_node *node, size_t indent, byte_buffer *line)
{
	struct catalog *catalog = &layout->hist->workspace->profile.catalog;

	append_figures(layout, row, node->costs, NULL, line);
	for (size_t i = 0; i + 1 < layout->key_widths.count; i++)
		repeat(' ', layout->key_widths.at[i] + GAP, line);
	repeat(' ', GAP + indent, line);

	append_text(kind == TREE_CALLERS ? "<- " : "-> ", line);
	append_text(catalog_function_name(catalog, node->function), line);
	append_text(function_mark_text(catalog_function_mark(catalog, node->function)), line);
}

size_t table_layout_call_step(const struct call_node *node, size_t siblings)
{
	return siblings > 1 || node->child_count > 1 ? INDENT : 0;
}
