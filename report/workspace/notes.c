#include "report/workspace/notes.h"

#include "common/base/text.h"
#include "report/workspace/counts.h"
#include "report/workspace/workspace.h"

/* The formats that spare standard error a note of each kind. */
static const unsigned shown_by[] = {
	[NOTE_ALARM] = 0,
	[NOTE_HINT] = BIT(FORMAT_HTML),
	[NOTE_REMARK] =
		BIT(FORMAT_HTML) | BIT(FORMAT_TEXT) | BIT(FORMAT_JSON) | BIT(FORMAT_MARKDOWN),
};

struct note *note_add(struct workspace *workspace, enum note_kind kind, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	AUTO_FREE char *text = must_vformat(format, arguments);

	va_end(arguments);
	vector_each(note, &workspace->notes)
		if (!strcmp(note->text, text))
			return note;
	return vector_push(&workspace->notes, { kind, .text = TAKE(text) });
}

void note_no_match(struct workspace *workspace, const char *what, const char *wanted,
		   const char *suggestion)
{
	note_add(workspace, NOTE_ALARM, "no %s called '%s' has %s%s%s%s", what, wanted,
		 counts_noun(workspace), suggestion ? "; did you mean " : "", suggestion ?: "",
		 suggestion ? "?" : "");
}

/* Binaries are read as late as can be, which is often while a view prints. */
static void add_late_notes(struct workspace *workspace)
{
	AUTO(string_vector_free) string_vector refusals = { 0 }, stale = { 0 };

	code_explain_refusals(workspace->code, &refusals);
	vector_each(refusal, &refusals)
		note_add(workspace, NOTE_ALARM, "%s", *refusal);
	code_explain_stale_sources(workspace->code, &stale);
	vector_each(note, &stale)
		note_add(workspace, NOTE_HINT, "%s", *note);
}

void notes_list(struct workspace *workspace, string_vector *alarms, string_vector *others)
{
	add_late_notes(workspace);
	vector_each(note, &workspace->notes) {
		string_vector *texts = note->kind == NOTE_ALARM ? alarms : others;
		AUTO_VECTOR byte_buffer line = { 0 };

		for (const char *at = note->text; *at; at++) {
			if (*at == '\n' && at > note->text && at[-1] != '.')
				vector_push(&line, ';');
			vector_push(&line, *at == '\n' ? ' ' : *at);
		}
		vector_push(texts, text_printable(buffer_string(&line)));
	}
}

void notes_tell(struct workspace *workspace, enum note_kind least)
{
	add_late_notes(workspace);
	vector_each(note, &workspace->notes) {
		bool added;

		if (note->kind > least || shown_by[note->kind] & BIT(workspace->display.format))
			continue;
		/* A live view makes the same notes at each refresh. */
		key_table_add(&workspace->told, &added,
			      string_table_intern(&workspace->profile.catalog.strings, note->text));
		if (added)
			tell_user("prep", note->text);
	}
	notes_forget(workspace);
}

void notes_forget(struct workspace *workspace)
{
	vector_each(note, &workspace->notes)
		free(note->text);
	vector_free(&workspace->notes);
}
