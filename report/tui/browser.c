#include "report/tui/browser.h"

#include <poll.h>

#include "report/tui/screen.h"
#include "report/views/annotation/annotation.h"
#include "report/workspace/counts.h"
#include "report/workspace/filter_terms.h"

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

static void draw_and_wait(struct browser *browser)
{
	struct pollfd keys = { .fd = terminal_input_fd(browser->terminal), .events = POLLIN };

	browser_begin_work(browser);
	browser_build(browser);
	browser_end_work(browser);
	browser_draw(browser);
	if (browser->waiting.keys.count)
		return;
	if (!browser->live)
		poll(&keys, 1, -1);
	else if (live_wait(browser->live, keys.fd))
		refresh(browser);
}

static void run(struct browser *browser)
{
	bool wants_annotation = browser->request->first_view == &annotation_view;

	for (int key = INPUT_NONE; key != INPUT_GONE;) {
		browser_begin_work(browser);
		if (key != INPUT_NONE) {
			wants_annotation &= key == INPUT_RESIZE;
			browser_take_key(browser, key);
		}
		if (browser->top && wants_annotation)
			wants_annotation = !open_wanted_annotation(browser) && browser->live;
		browser_end_work(browser);
		if (!browser->top)
			return;
		key = browser_next_key(browser);
		if (key == INPUT_NONE)
			draw_and_wait(browser);
	}
}

static void browser_free(struct browser *browser)
{
	browser_stop_watching(browser);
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
	browser_start_watching(&browser);
	browser_begin_work(&browser);
	if (!request->live)
		TRY(workspace_load(workspace, (struct load_observer){ 0 }));
	/* With nothing to browse, the explanation is better left on the terminal. */
	if (!request->live && !profile_overall(&workspace->profile).samples)
		return NULL;
	if (request->first_view == &members_view)
		browser_open_types(&browser, NULL);
	else
		browser_open_table(&browser);
	if (!(request->first_view->traits & VIEW_RUNS_LIVE))
		TRY(browser_open_view(&browser, request->first_view));
	explain_filters(&browser);
	vector_each(recording, &workspace->profile.recordings)
		if (recording->damage)
			browser_say(&browser, "%s", recording->damage);
	browser_end_work(&browser);
	run(&browser);
	return NULL;
}
