/* miss_notes: what a reader must know about the figures for misses, before the rows. */
#pragma once

#include "report/workspace/workspace.h"

/*
 * Appends sentences, if there are memory events. `of_types` is for a view that ranks by misses.
 * `legend` adds one that explains the columns, which only text needs.
 */
void miss_notes_list(const struct workspace *workspace, bool of_types, bool legend,
		     string_vector *sentences);
void miss_notes_add(struct workspace *workspace, bool of_types);
