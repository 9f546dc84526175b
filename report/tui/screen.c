#include "report/tui/screen.h"

#include "common/base/text.h"

enum {
	HOT_PERCENT = 5
};

#define WARM_PERCENT 0.5

void *browser_push(struct browser *browser, const struct screen_kind *kind)
{
	struct screen *screen = must_calloc(1, kind->size);

	screen->kind = kind;
	screen->below = browser->top;
	filter_copy(&screen->filter,
		    browser->top ? &browser->top->filter : &browser->workspace->display.filter);
	screen->zoom = browser->top && browser->top->zoom ? must_strdup(browser->top->zoom) : NULL;
	browser->workspace->filter = &screen->filter;
	return browser->top = screen;
}

void browser_pop(struct browser *browser)
{
	struct screen *screen = browser->top;

	browser->top = screen->below;
	browser->workspace->filter =
		browser->top ? &browser->top->filter : &browser->workspace->display.filter;
	screen_invalidate(screen);
	if (screen->kind->destroy)
		screen->kind->destroy(screen);
	filter_free(&screen->filter);
	free(screen->zoom);
	free(screen->search);
	free(screen);
}

void screen_keep_cursor_on(struct screen *screen, size_t line)
{
	size_t above = screen->cursor - MIN(screen->top, screen->cursor);

	/* A page that shows the first line goes on showing it. */
	screen->top = screen->top ? line - MIN(line, above) : 0;
	screen->cursor = line;
}

bool screen_find_line(struct screen *screen, uint64_t identity)
{
	for (size_t i = 0; identity && i < screen->line_count; i++) {
		if (screen->kind->identity(screen, i) == identity) {
			screen_keep_cursor_on(screen, i);
			return true;
		}
	}
	return false;
}

void screen_go_to(struct screen *screen, size_t line)
{
	size_t page = browser_page_size(screen);

	screen->cursor = line;
	if (line - screen->top >= page)
		screen->top = line - MIN(line, page / 2);
}

void screen_invalidate(struct screen *screen)
{
	if (!screen->is_built)
		return;
	/* An empty screen has no row to remember, and keeps the last one in case it comes back. */
	if (screen->line_count) {
		screen->cursor = MIN(screen->cursor, screen->line_count - 1);
		screen->cursor_identity = screen->kind->identity(screen, screen->cursor);
	}
	screen->kind->release(screen);
	screen->is_built = false;
	screen->line_count = 0;
}

void browser_invalidate_all(struct browser *browser)
{
	for (struct screen *screen = browser->top; screen; screen = screen->below)
		screen_invalidate(screen);
}

void browser_build(struct browser *browser)
{
	struct screen *screen = browser->top;

	if (!screen->is_built) {
		screen->kind->build(browser, screen);
		screen->is_built = true;
		screen_find_line(screen, screen->cursor_identity);
		if (screen->cursor_is_idle && screen->cursor >= browser_page_size(screen))
			screen->cursor = 0;
	}
	screen->cursor = MIN(screen->cursor, MAX(screen->line_count, 1) - 1);
}

void browser_say(struct browser *browser, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	AUTO_FREE char *text = must_vformat(format, arguments);

	va_end(arguments);
	for (char *end = text; (end = strchr(end, '\n'));)
		*end = ' ';
	free(browser->message);
	browser->message = text_printable(text);
}

void browser_ask(struct browser *browser, const char *label, const char *text,
		 __typeof__(browser->prompt.answer) answer)
{
	browser->prompt.label = label;
	browser->prompt.answer = answer;
	browser->prompt.text.count = 0;
	buffer_printf(&browser->prompt.text, "%s", text);
}

enum style style_for_heat(double percent)
{
	return percent >= HOT_PERCENT	 ? STYLE_HOT
	       : percent >= WARM_PERCENT ? STYLE_WARM
					 : STYLE_PLAIN;
}
