/* The keys that work on every screen, and the prompt. */
#include <wchar.h>
#include <wctype.h>

#include "report/tui/screen.h"
#include "report/workspace/counts.h"

#define CONTROL(letter) ((letter)&0x1f)

enum {
	SIDEWAYS_STEP = 16
};

ACTION(move_by_line)
{
	screen->cursor_is_idle = false;
	screen->cursor += key == INPUT_DOWN || key == 'j' ? 1 : -(screen->cursor > 0);
}

ACTION(move_by_page)
{
	size_t page = browser_page_size(screen);

	screen->cursor_is_idle = false;
	screen->cursor = key == INPUT_PAGE_UP ? screen->cursor - MIN(page, screen->cursor)
					      : screen->cursor + page;
	screen->top =
		key == INPUT_PAGE_UP ? screen->top - MIN(page, screen->top) : screen->top + page;
}

ACTION(move_to_end)
{
	screen->cursor_is_idle = false;
	screen->cursor = key == INPUT_HOME ? 0 : screen->line_count;
}

ACTION(move_sideways)
{
	screen->left = key == '>' ? screen->left + SIDEWAYS_STEP
				  : screen->left - MIN(screen->left, SIDEWAYS_STEP);
}

static void show_new_order(struct browser *browser, struct screen *screen)
{
	for (struct screen *each = screen->below; each; each = each->below)
		screen_invalidate(each);
	if (!screen->kind->reorder)
		screen_invalidate(screen);
	if (screen->is_built)
		screen->kind->reorder(browser, screen);
}

ACTION(choose_event)
{
	struct workspace *workspace = browser->workspace;

	if ((size_t)key - '0' >= workspace_event_count(workspace)) {
		browser_say(browser, "There is no event %c: the recording has %zu.", key,
			    workspace_event_count(workspace));
		return;
	}
	workspace->display.sort_event = key - '0';
	workspace->display.picks_event = true;
	workspace->display.order = ORDER_BY_DEFAULT;
	if (browser->live)
		screen_invalidate(screen);
	show_new_order(browser, screen);
	if (browser->live && !live_has_ended(browser->live)) {
		browser->frozen = false;
		live_start_afresh(browser->live);
	}
}

ACTION(choose_order)
{
	if (!metrics_have_time(browser->workspace) &&
	    !(key == 'm' && counts_are_all(browser->workspace))) {
		browser_say(browser, counts_are_all(browser->workspace)
					     ? "callgrind's counts have no time."
					     : "The recording has no memory events.");
		return;
	}
	browser->workspace->display.order = key == 'm' ? ORDER_BY_MISS : ORDER_BY_TIME;
	show_new_order(browser, screen);
}

ACTION(toggle_samples)
{
	browser->workspace->display.show_samples ^= true;
	browser_invalidate_all(browser);
}

ACTION(go_back)
{
	if (screen->below || key == 'q')
		browser_pop(browser);
}

ACTION(quit)
{
	while (browser->top)
		browser_pop(browser);
}

ACTION(show_help)
{
	if (screen->kind == &help_screen)
		browser_pop(browser);
	else
		browser_push(browser, &help_screen);
}

static void show_view(struct browser *browser, const struct view *view)
{
	AUTO(error_destroy_at) struct error *error = browser_open_view(browser, view);

	if (error)
		browser_say(browser, "%s", error->message);
}

ACTION(show_summary)
{
	show_view(browser, &summary_view);
}

ACTION(show_contention)
{
	show_view(browser, &contention_view);
}

ACTION(show_advice)
{
	show_view(browser, &advice_view);
}

ACTION(show_comparison)
{
	show_view(browser, &comparison_view);
}

ACTION(repaint)
{
	browser->repaint = true;
}

ACTION(toggle_zeroing)
{
	browser->zeroing ^= true;
}

ACTION(toggle_freezing)
{
	browser->frozen ^= true;
}

const struct key_binding common_keys[] = {
	{ { 'S' }, "S", "summary: the few findings that matter", show_summary },
	{ { 'L' }, "L", "contention: cache lines that threads fight for", show_contention },
	{ { 'A' }, "A", "advice: better layouts for structs", show_advice },
	{ { 'D' }, "D", "the comparison, with --diff", show_comparison },
	{ { INPUT_UP, 'k' }, "Up k", "previous line", move_by_line },
	{ { INPUT_DOWN, 'j' }, "Down j", "next line", move_by_line },
	{ { INPUT_PAGE_UP, INPUT_PAGE_DOWN, ' ' },
	  "PgUp PgDn Space",
	  "previous or next page",
	  move_by_page },
	{ { INPUT_HOME, INPUT_END }, "Home End", "first or last line", move_to_end },
	{ { '<', '>' }, "< >", "scroll sideways", move_sideways },
	{ { '0' }, "0 to 9", "order by that event; a live view starts afresh", choose_event },
	{ { 'm', 'M' }, "m M", "order by cache misses; by all time", choose_order },
	{ { 'n' }, "n", "show or hide the numbers of samples, or the counts", toggle_samples },
	{ { INPUT_ESCAPE, INPUT_LEFT, INPUT_BACKSPACE },
	  "Esc Left",
	  "back; out of a zoom",
	  go_back },
	{ { 'q' }, "q", "back; from the first screen, quit", go_back },
	{ { 'Q' }, "Q Ctrl-C", "quit", quit },
	{ { CONTROL('L') }, "Ctrl-L", "redraw", repaint },
	{ { '?', 'h' }, "? h", "this help", show_help },
};

const struct key_binding live_keys[] = {
	{ { 'z' }, "z", "show only the last interval, or let old samples fade", toggle_zeroing },
	{ { 'f' }, "f", "freeze the display, or go on", toggle_freezing },
};

const size_t common_key_count = ARRAY_SIZE(common_keys), live_key_count = ARRAY_SIZE(live_keys);

static bool try_keys(struct browser *browser, const struct key_binding *bindings, size_t count,
		     int key)
{
	int wanted = key >= '0' && key <= '9' ? '0' : key;

	for (const struct key_binding *binding = bindings;
	     key && binding && binding < bindings + count; binding++) {
		for (size_t i = 0; i < ARRAY_SIZE(binding->keys); i++) {
			if (binding->keys[i] == wanted) {
				binding->act(browser, browser->top, key);
				return true;
			}
		}
	}
	return false;
}

static void type_into_prompt(struct browser *browser, int key)
{
	struct prompt *prompt = &browser->prompt;
	bool is_done = key == INPUT_ENTER || key == INPUT_ESCAPE;
	char bytes[MB_LEN_MAX];

	if (key == INPUT_BACKSPACE) {
		while (prompt->text.count && (prompt->text.at[--prompt->text.count] & 0xc0) == 0x80)
			;
	} else if (key == CONTROL('U')) {
		prompt->text.count = 0;
	} else if (key < INPUT_UP && iswprint(key)) {
		buffer_append(&prompt->text, bytes, wcrtomb(bytes, key, &(mbstate_t){ 0 }));
	}
	if (is_done)
		prompt->label = NULL;
	prompt->answer(browser, browser->top,
		       key == INPUT_ESCAPE ? NULL : buffer_string(&prompt->text), is_done);
}

void browser_take_key(struct browser *browser, int key)
{
	if (key == INPUT_RESIZE) {
		for (struct screen *each = browser->top; each; each = each->below)
			if (each->kind == &table_screen || each->kind == &view_screen)
				screen_invalidate(each);
		return;
	}
	free(TAKE(browser->message));
	browser_build(browser);
	if (browser->prompt.label)
		type_into_prompt(browser, key);
	else if (!try_keys(browser, search_keys, browser->top->search ? search_key_count : 0,
			   key) &&
		 !try_keys(browser, browser->top->kind->keys, browser->top->kind->key_count, key) &&
		 !try_keys(browser, common_keys, common_key_count, key))
		try_keys(browser, live_keys, browser->live ? live_key_count : 0, key);
}
