/* shortfalls: what the recordings themselves lack, in words. */
#pragma once

#include "report/workspace/workspace.h"

/* Appends clauses such as "; 7 lost; 2 stacks cut", for a line of totals. */
void shortfalls_append(const struct profile *profile, byte_buffer *line);
/* Appends the same as a text of its own, unless there is nothing to tell. */
void shortfalls_as_sentence(const struct profile *profile, string_vector *texts);
/* These two add notes to the workspace about `profile`, which is its own or a base's. */
void shortfalls_note_damage(struct workspace *workspace, const struct profile *profile);
/* Only those that bend the figures. */
void shortfalls_note_losses(struct workspace *workspace, const struct profile *profile);
