/* Keeps the browser alive while it works: another thread shows the progress, and takes the keys. */
#include <inttypes.h>

#include "report/tui/screen.h"

#define PATIENCE (200 * NS_PER_MS)

enum {
	BAR_WIDTH = 40
};

static void draw_loading(struct browser *browser, struct progress_state state)
{
	AUTO_FREE char *text = must_format(" %s", state.text);
	char filled[BAR_WIDTH + 1] = { 0 };

	memset(filled, '#', MAX(state.percent, 0) * BAR_WIDTH / 100);
	AUTO_FREE char *bar = must_format(" [%-*s] %.0f%%", BAR_WIDTH, filled, state.percent);

	terminal_put_row(browser->terminal, 0, text, 0, "", STYLE_BAR);
	terminal_put_row(browser->terminal, 2, state.percent < 0 ? "" : bar, 0, "", STYLE_PLAIN);
}

/* The work can't be called off, so quitting doesn't wait for it. Other keys do. */
static void take_keys(struct browser *browser)
{
	struct waiting *waiting = &browser->waiting;

	for (int key; (key = terminal_read_typed_key(browser->terminal)) != INPUT_NONE;) {
		if (key == INPUT_GONE || (key == 'Q' && !waiting->may_be_typing)) {
			terminal_close(browser->terminal);
			debuginfod_remove_downloads(browser->workspace->servers);
			_exit(EXIT_SUCCESS);
		}
		waiting->may_be_typing |= key == '/' || key == 's';
		vector_push(&waiting->keys, key);
	}
}

/* On the other thread, which may touch nothing but the terminal and `waiting`. */
static void show(void *context, struct progress_state state)
{
	struct browser *browser = context;

	take_keys(browser);
	AUTO_FREE char *text =
		must_format(" %s: %" PRIu64 " s   %s: quit",
			    browser->waiting.has_drawn ? state.text : "Waiting", state.seconds,
			    browser->waiting.may_be_typing ? "Ctrl-C" : "Q");

	if (!browser->waiting.has_drawn)
		draw_loading(browser, state);
	terminal_put_row(browser->terminal, terminal_rows() - 1, text, 0, "", STYLE_BAR);
	terminal_show(false);
}

static struct progress *progress_of(const struct browser *browser)
{
	return browser->workspace->load->tally.progress;
}

void browser_start_watching(struct browser *browser)
{
	progress_watch(progress_of(browser), PATIENCE, show, browser);
}

void browser_stop_watching(struct browser *browser)
{
	progress_stop_watching(progress_of(browser));
	vector_free(&browser->waiting.keys);
}

void browser_begin_work(struct browser *browser)
{
	struct waiting *waiting = &browser->waiting;

	waiting->may_be_typing =
		browser->prompt.label || (waiting->may_be_typing && waiting->keys.count);
	progress_begin(progress_of(browser));
}

void browser_end_work(struct browser *browser)
{
	progress_end(progress_of(browser));
}

int browser_next_key(struct browser *browser)
{
	struct waiting *waiting = &browser->waiting;

	if (waiting->taken < waiting->keys.count)
		return waiting->keys.at[waiting->taken++];
	waiting->taken = waiting->keys.count = 0;
	return terminal_read_key(browser->terminal);
}
