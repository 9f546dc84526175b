/* view_text: the text of any view, with its notes, made from what the browser has loaded. */
#pragma once

#include "report/tui/screen.h"

/* Appends to `document`, whose `subject`s are stale by then. The error says why it can't be had. */
struct error *view_text_make(struct browser *browser, const struct view *view,
			     struct document *document);
/* Such a view ignores a zoom, which would narrow only one side. */
bool view_text_compares(const struct browser *browser, const struct view *view);
