#include "report/tui/view_text.h"

#include <sys/stat.h>

#include "common/base/text.h"
#include "report/workspace/replay.h"

bool view_text_compares(const struct browser *browser, const struct view *view)
{
	return browser->request->views->comparison.bases.count &&
	       (view == &comparison_view || view->traits & VIEW_TAKES_IN_BASE);
}

static bool has_pipe(const path_vector *paths)
{
	struct stat status;

	vector_each(path, paths)
		if (!strcmp(*path, "-") ||
		    (!stat(*path, &status) && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode)))
			return true;
	return false;
}

/* The browser keeps nothing for a view that nobody may ask for, so as to start quickly. */
static struct error *check_input(struct browser *browser, const struct view *view)
{
	const struct load_settings *load = browser->workspace->load;
	const path_vector *bases = &browser->request->views->comparison.bases;

	if (browser->live && !(view->traits & VIEW_RUNS_LIVE))
		return error_new("A live view has no %s: record with prec first.", view->name);
	if (view == &comparison_view && !bases->count)
		return error_new("There is nothing to compare with: start with --tui --diff BASE.");
	if (view->details & ~load->tally.details)
		return error_new("That needs more of the recording: start with --tui --%s.",
				 view->option);
	if (view->traits & (VIEW_REPLAYS | VIEW_READS_TIMES) && !load->reads_again &&
	    has_pipe(&load->inputs))
		return error_new("A pipe can't be read again: start with --tui --%s.",
				 view->option);
	if (view_text_compares(browser, view) && browser->has_read_base && has_pipe(bases))
		return error_new("A pipe can't be read again: save the base to a file.");
	return NULL;
}

/* Those that would go to standard error. The view's own text has the rest. */
static void add_notes(struct document *document, const struct workspace *workspace,
		      enum note_kind kind)
{
	vector_each(note, &workspace->notes) {
		if (note->kind != kind)
			continue;
		AUTO_FREE char *copy = must_strdup(note->text);

		for (char *rest = copy; rest;) {
			AUTO_FREE char *line = text_printable(strsep(&rest, "\n"));

			document_line(document, "%s", line)->is_heading = kind == NOTE_ALARM;
			if (note->type)
				document_link(document, (struct document_link){
								LINK_MEMBER, .name = note->type });
		}
		document_line(document, "%s", "");
	}
}

struct error *view_text_make(struct browser *browser, const struct view *view,
			     struct document *document)
{
	struct workspace *workspace = browser->workspace;
	struct view_request request = *browser->request->views;
	AUTO(view_set_free) struct view_set set = { workspace, .request = &request };

	TRY(check_input(browser, view));
	if (view->traits & VIEW_READS_TIMES)
		TRY(workspace_replay_for_times(workspace));
	if (view != browser->request->first_view)
		request.subject = NULL;
	browser->has_read_base |= view_text_compares(browser, view);
	void *model = view_model(&set, view);

	if (!set.error) {
		view_add_notes(&set, view);
		add_notes(document, workspace, NOTE_ALARM);
		view->to_text(model, document);
		if (document->lines.count && *vector_last(&document->lines).text)
			document_line(document, "%s", "");
		add_notes(document, workspace, NOTE_HINT);
	}
	notes_forget(workspace);
	return TAKE(set.error);
}
