/* miss_notes: what a reader must know about the figures for misses, before the rows. */
#pragma once

#include "report/workspace/workspace.h"

/*
 * Appends sentences, if there are memory events. `of_types` is for a view that ranks by misses.
 * `legend` adds one that explains the columns, which only text needs.
 */
void miss_notes_list(const struct workspace *workspace, bool of_types, bool legend,
		     string_vector *sentences);
/* The one of them that says what PEBS's and IBS's shares are of; or NULL. */
char *miss_note_on_hardware(const struct profile *profile);
void miss_notes_add(struct workspace *workspace, bool of_types);
