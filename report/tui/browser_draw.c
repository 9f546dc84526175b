/* Draws the top screen between the header line and the bottom line. */
#include <inttypes.h>

#include "common/base/text.h"
#include "report/tui/screen.h"
#include "report/workspace/counts.h"

static int first_row(const struct screen *screen)
{
	return 1 + (screen->kind->title != NULL);
}

size_t browser_page_size(const struct screen *screen)
{
	return MAX(terminal_rows() - first_row(screen) - 1, 1);
}

/* What matters most comes first, in case the terminal is narrow. */
static void draw_header(struct browser *browser)
{
	const struct workspace *workspace = browser->workspace;
	struct recording all = profile_overall(&workspace->profile);
	AUTO_VECTOR byte_buffer text = { 0 }, flags = { 0 };
	size_t metric = metric_for_order(workspace, browser->top->is_of_types);

	if (counts_are_all(workspace))
		buffer_printf(&text, " Exact counts");
	else
		buffer_printf(&text, " Samples: %" PRIu64,
			      profile_samples(&workspace->profile, workspace->profile.totals));
	if (all.lost || browser->live)
		buffer_printf(&text, ", lost: %" PRIu64, all.lost);
	if (metric < workspace_event_count(workspace))
		buffer_printf(
			&text, ", sorted by [%zu] %s (%s)", metric, metric_name(workspace, metric),
			event_source_name(workspace->profile.catalog.events.at[metric].source));
	else if (metric < metric_count(workspace))
		buffer_printf(&text, ", sorted by %s", metric_name(workspace, metric));
	if (profile_estimates_misses(&workspace->profile))
		buffer_printf(&text, ", misses: about %.0f%%",
			      metric_miss_percent(workspace, workspace->profile.totals));
	if (browser->top->zoom)
		buffer_printf(&text, ", only %s", browser->top->zoom);
	buffer_printf(&flags, "%s%s%s%s",
		      profile_is_complete(&workspace->profile) ? "" : " [incomplete]",
		      browser->live && live_has_ended(browser->live) ? " [ended]" : "",
		      browser->frozen ? " [frozen]" : "", browser->zeroing ? " [z]" : "");
	terminal_put_row(browser->terminal, 0, buffer_string(&text), 0, buffer_string(&flags),
			 STYLE_BAR);
}

static void draw_bottom(struct browser *browser)
{
	const struct screen *screen = browser->top;
	AUTO_FREE char *place = must_format("%zu/%zu ", MIN(screen->cursor + 1, screen->line_count),
					    screen->line_count);
	AUTO_FREE char *text = NULL;
	size_t skipped = 0;

	if (browser->prompt.label) {
		text = must_format(" %s%s_", browser->prompt.label,
				   buffer_string(&browser->prompt.text));
		skipped = text_width(text) - MIN(text_width(text), (size_t)terminal_columns());
	} else {
		const char *hint =
			screen->search ? "n: next match  N: previous  Esc: end the search  ?: help"
				       : screen->kind->hint;

		text = must_format(" %s", browser->message ?: hint);
	}
	terminal_put_row(browser->terminal, terminal_rows() - 1, text, skipped,
			 browser->prompt.label || browser->message ? "" : place, STYLE_BAR);
}

static void scroll_to_cursor(struct screen *screen)
{
	size_t page = browser_page_size(screen);

	screen->top = MIN(screen->top,
			  MIN(screen->cursor, screen->line_count - MIN(page, screen->line_count)));
	screen->top = MAX(screen->top, screen->cursor + 1 - MIN(page, screen->cursor + 1));
}

static void mark(struct browser *browser, int row, struct span span)
{
	size_t left = browser->top->left, first = MAX(span.first, left),
	       end = MAX(span.first + span.width, left);

	terminal_mark(browser->terminal, row, first - left, end - first, STYLE_MARKED);
}

static void draw_line(struct browser *browser, int row, size_t line)
{
	struct screen *screen = browser->top;
	AUTO_VECTOR byte_buffer text = { 0 };
	bool exists = line < screen->line_count, is_current = exists && line == screen->cursor;
	enum style style = exists ? screen->kind->line(screen, line, &text) : STYLE_PLAIN;

	terminal_put_row(browser->terminal, row, buffer_string(&text), screen->left, "",
			 is_current ? STYLE_CURSOR : style);
	if (!exists || is_current)
		return;
	if (screen->kind->marked)
		mark(browser, row, screen->kind->marked(screen, line));
	mark(browser, row, search_find(screen, buffer_string(&text)));
}

void browser_draw(struct browser *browser)
{
	struct screen *screen = browser->top;
	AUTO_VECTOR byte_buffer text = { 0 };

	scroll_to_cursor(screen);
	if (screen->kind->title) {
		screen->kind->title(screen, &text);
		terminal_put_row(browser->terminal, 1, buffer_string(&text), screen->left, "",
				 STYLE_HEADING);
	}
	for (size_t i = 0; i < browser_page_size(screen); i++)
		draw_line(browser, first_row(screen) + i, screen->top + i);
	draw_header(browser);
	draw_bottom(browser);
	terminal_show(browser->repaint);
	browser->repaint = false;
	browser->waiting.has_drawn = true;
}
