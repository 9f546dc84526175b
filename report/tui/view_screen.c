/* The text of any view that has no screen of its own. */
#include <ctype.h>

#include "report/tui/view_text.h"
#include "report/tui/wrapping.h"

/* What a view's text depends on, of all that keys can change. Has no padding. */
struct figure_choice {
	size_t order, sort_event, picks_event, show_samples;
};

struct viewing {
	struct screen screen;
	const struct view *view;
	struct document document; /* outlasts a release, as a view may take seconds to make */
	struct figure_choice made_with;
	struct wrapping wrapping;
};

#define VIEWING(screen) ((struct viewing *)(screen))

static struct figure_choice choice_of(const struct display_settings *display)
{
	return (struct figure_choice){ display->order, display->sort_event, display->picks_event,
				       display->show_samples };
}

/* After an error, the earlier text stays. */
static struct error *make_text(struct browser *browser, struct viewing *own)
{
	AUTO(document_free) struct document document = { 0 };

	own->made_with = choice_of(&browser->workspace->display);
	TRY(view_text_make(browser, own->view, &document));
	if (!document.lines.count)
		document_line(&document, "There is nothing to show.");
	document_free(&own->document);
	own->document = document;
	document = (struct document){ 0 };
	return NULL;
}

static void build(struct browser *browser, struct screen *screen)
{
	struct viewing *own = VIEWING(screen);
	struct figure_choice choice = choice_of(&browser->workspace->display);
	bool is_stale = browser->live || memcmp(&choice, &own->made_with, sizeof(choice));
	AUTO(error_destroy_at) struct error *error = is_stale ? make_text(browser, own) : NULL;

	if (error)
		browser_say(browser, "%s", error->message);
	wrapping_build(&own->wrapping, &own->document, terminal_columns());
	screen->line_count = own->wrapping.rows.count;
}

static void release(struct screen *screen)
{
	wrapping_free(&VIEWING(screen)->wrapping);
}

static void destroy(struct screen *screen)
{
	document_free(&VIEWING(screen)->document);
}

static void title(struct screen *screen, byte_buffer *text)
{
	const struct view *view = VIEWING(screen)->view;

	buffer_printf(text, " %c%s%s%s", toupper(*view->name), view->name + 1,
		      view->help ? ": " : "", view->help ?: "");
}

static const struct document_line *line_at(struct screen *screen, size_t index)
{
	return &VIEWING(screen)->document.lines.at[VIEWING(screen)->wrapping.rows.at[index].line];
}

static enum style line(struct screen *screen, size_t index, byte_buffer *text)
{
	const struct document_line *at = line_at(screen, index);

	buffer_printf(text, "%s", VIEWING(screen)->wrapping.rows.at[index].text);
	return at->is_heading ? STYLE_HEADING : style_for_heat(at->heat);
}

static uint64_t identity(struct screen *screen, size_t index)
{
	return VIEWING(screen)->wrapping.rows.at[index].line + 1;
}

ACTION(follow)
{
	browser_follow_link(browser, line_at(screen, screen->cursor)->link);
}

/* Rows in a run that all lead to one place are one stop. */
static bool starts_link(struct screen *screen, size_t index)
{
	struct document_link own = line_at(screen, index)->link,
			     above = index ? line_at(screen, index - 1)->link
					   : (struct document_link){ 0 };

	return own.kind && (own.kind != above.kind || own.address != above.address ||
			    strcmp(own.name, above.name));
}

ACTION(step_through_links)
{
	size_t count = screen->line_count, step = key == INPUT_TAB ? 1 : count - 1;

	for (size_t i = 1; i <= count; i++) {
		size_t index = (screen->cursor + i * step) % count;

		if (starts_link(screen, index)) {
			screen_go_to(screen, index);
			return;
		}
	}
	browser_say(browser, "No line here names a function or a member.");
}

static const struct key_binding keys[] = {
	{ { INPUT_ENTER, INPUT_RIGHT },
	  "Enter Right",
	  "the code or the type that the line names",
	  follow },
	{ { INPUT_TAB, INPUT_BACK_TAB },
	  "Tab Shift-Tab",
	  "the next line that names one; the previous",
	  step_through_links },
	{ { '/' }, "/", "search", browser_ask_for_search },
};

const struct screen_kind view_screen = {
	.size = sizeof(struct viewing),
	.name = "Other views",
	.hint = "Tab: next name  Enter: open it  /: search  q: back  ?: help",
	.keys = keys,
	.key_count = ARRAY_SIZE(keys),
	.build = build,
	.release = release,
	.destroy = destroy,
	.title = title,
	.line = line,
	.identity = identity,
};

struct error *browser_open_view(struct browser *browser, const struct view *view)
{
	if (browser->top->kind == &help_screen)
		browser_pop(browser);
	if (browser->top->kind == &view_screen && VIEWING(browser->top)->view == view)
		return NULL;
	struct viewing *own = browser_push(browser, &view_screen);

	own->view = view;
	if (view_text_compares(browser, view)) {
		filter_free(&own->screen.filter);
		filter_copy(&own->screen.filter, &browser->workspace->display.filter);
		free(TAKE(own->screen.zoom));
	}
	struct error *error = make_text(browser, own);

	if (error)
		browser_pop(browser);
	return error;
}
