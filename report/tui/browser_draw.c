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
		text = must_format(" %s", browser->message ?: screen->kind->hint);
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
	for (size_t i = 0; i < browser_page_size(screen); i++) {
		size_t line = screen->top + i;
		enum style style = STYLE_PLAIN;

		text.count = 0;
		if (line < screen->line_count)
			style = screen->kind->line(screen, line, &text);
		terminal_put_row(browser->terminal, first_row(screen) + i, buffer_string(&text),
				 screen->left, "",
				 line == screen->cursor && line < screen->line_count ? STYLE_CURSOR
										     : style);
	}
	draw_header(browser);
	draw_bottom(browser);
	terminal_show(browser->repaint);
	browser->repaint = false;
	browser->waiting.has_drawn = true;
}
