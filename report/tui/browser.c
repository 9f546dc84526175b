#include "report/tui/browser.h"

#include <poll.h>

#include "common/base/clock.h"
#include "common/base/numbers.h"
#include "common/base/text.h"
#include "report/tui/screen.h"
#include "report/views/annotation/annotation.h"
#include "report/workspace/counts.h"
#include "report/workspace/filter_terms.h"

#define PROGRESS_EVERY (100 * NS_PER_MS)

enum {
	BAR_WIDTH = 40
};

struct progress {
	struct terminal *terminal;
	uint64_t last_drawn;
	const char *name; /* of the input on the screen, if any */
};

static void draw_progress(void *context, const struct input *input)
{
	struct progress *progress = context;

	if (now_ns() - progress->last_drawn < PROGRESS_EVERY &&
	    (!progress->name || progress->name == input->name))
		return;
	AUTO_FREE char *name = text_printable(input->name);
	AUTO_FREE char *done = format_byte_size(input->bytes_read);
	AUTO_FREE char *text = must_format(" Loading %s: %s", name, done);
	double percent = MIN(percent_of(input->bytes_read, input->size), 100);
	char filled[BAR_WIDTH + 1] = { 0 };

	memset(filled, '#', percent * BAR_WIDTH / 100);
	AUTO_FREE char *bar = must_format(" [%-*s] %.0f%%", BAR_WIDTH, filled, percent);

	terminal_put_row(progress->terminal, 0, text, 0, "", STYLE_BAR);
	terminal_put_row(progress->terminal, 2, input->size ? bar : "", 0, "", STYLE_PLAIN);
	terminal_show(false);
	progress->last_drawn = now_ns();
	progress->name = input->name;
}

/* A live view may have to wait for the function to get samples. */
static bool open_wanted_annotation(struct browser *browser)
{
	const char *subject = browser->request->views->subject;
	AUTO(annotator_free) struct annotator annotator = { 0 };

	annotator_init(&annotator, browser->workspace);
	annotator_choose(&annotator, subject);
	if (browser->live)
		free(TAKE(browser->message));
	if (annotator.chosen.count)
		browser_open_annotation(browser, annotator.chosen.at[0], 0);
	else
		browser_say(browser, "No function%s%s has %s.", subject ? " called " : "",
			    subject ?: "", counts_noun(browser->workspace));
	notes_forget(browser->workspace);
	return annotator.chosen.count;
}

static void explain_filters(struct browser *browser)
{
	struct workspace *workspace = browser->workspace;

	if (browser->explains_filters)
		free(TAKE(browser->message));
	filter_terms_explain(workspace, NULL);
	browser->explains_filters = workspace->notes.count;
	if (workspace->notes.count)
		browser_say(browser, "%s", workspace->notes.at->text);
	notes_forget(workspace);
}

static void refresh(struct browser *browser)
{
	if (!browser->frozen)
		browser_invalidate_all(browser);
	live_refresh(browser->live, browser->frozen    ? REFRESH_SKIP
				    : browser->zeroing ? REFRESH_ZERO
						       : REFRESH_DECAY);
	explain_filters(browser);
	/* A prec at the other end of a pipe writes its messages to this terminal too. */
	browser->repaint |= browser->workspace->load->inputs.count > 0;
}

static void run(struct browser *browser)
{
	struct pollfd keys = { .fd = terminal_input_fd(browser->terminal), .events = POLLIN };
	bool wants_annotation = browser->request->first_view == &annotation_view;

	while (browser->top) {
		if (wants_annotation)
			wants_annotation = !open_wanted_annotation(browser) && browser->live;
		int key = terminal_read_key(browser->terminal);

		if (key == INPUT_GONE)
			return;
		if (key != INPUT_NONE) {
			wants_annotation &= key == INPUT_RESIZE;
			browser_take_key(browser, key);
			continue;
		}
		browser_draw(browser);
		if (!browser->live)
			poll(&keys, 1, -1);
		else if (live_wait(browser->live, keys.fd))
			refresh(browser);
	}
}

static void browser_free(struct browser *browser)
{
	while (browser->top)
		browser_pop(browser);
	terminal_close(browser->terminal);
	live_destroy(browser->live);
	vector_free(&browser->prompt.text);
	free(browser->message);
}

struct error *browser_run(struct workspace *workspace, const struct browser_request *request)
{
	AUTO(browser_free)
	struct browser browser = { workspace, request,
				   .zeroing = request->live && request->live->zeroing };

	if (request->live)
		TRY(live_start(workspace, request->live, true, &browser.live));
	TRY(terminal_open(&browser.terminal));
	struct progress progress = { browser.terminal, now_ns(), NULL };

	if (!request->live)
		TRY(workspace_load(workspace,
				   (struct load_observer){ .context = &progress,
							   .see_progress = draw_progress }));
	/* With nothing to browse, the explanation is better left on the terminal. */
	if (!request->live && !profile_overall(&workspace->profile).samples)
		return NULL;
	if (request->first_view == &members_view)
		browser_open_types(&browser, NULL);
	else
		browser_open_table(&browser);
	explain_filters(&browser);
	vector_each(recording, &workspace->profile.recordings)
		if (recording->damage)
			browser_say(&browser, "%s", recording->damage);
	run(&browser);
	return NULL;
}
