/*
 * notes: what a reader must know besides the figures. Views add them to the workspace, and never
 * print them. JSON, Markdown and the page carry them all, and standard error has the rest.
 */
#pragma once

#include "common/base/vector.h"

struct workspace;

enum note_kind {
	NOTE_ALARM,  /* the result may be wrong or empty; always on standard error too */
	NOTE_HINT,   /* the same, but for the page, which has all views and so many of these */
	NOTE_REMARK, /* the view's own text has a place for it */
};

struct note {
	enum note_kind kind;
	char *text;
	const char *type; /* the label of the one that it is about, or NULL; not owned */
};

/* A note that is there already is not added again. The result lasts until the next one. */
PRINTF_LIKE(3)
struct note *note_add(struct workspace *workspace, enum note_kind kind, const char *format, ...);
/* That no `what` called `wanted` has samples. `suggestion` may be NULL. */
void note_no_match(struct workspace *workspace, const char *what, const char *wanted,
		   const char *suggestion);
/* Appends the text of each note so far, printable and on one line. The two may be one vector. */
void notes_list(struct workspace *workspace, string_vector *alarms, string_vector *others);
/* Prints on standard error those, down to `least`, that the format lacks; and forgets them all. */
void notes_tell(struct workspace *workspace, enum note_kind least);
void notes_forget(struct workspace *workspace);
