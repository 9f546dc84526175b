/*
 * counts: what differs when the events were counted in full, by callgrind. There are about a dozen,
 * so text shows only the main ones, and none is a time.
 */
#pragma once

#include "report/workspace/workspace.h"

/* Whether there are events, and all are such. */
bool counts_are_all(const struct workspace *workspace);
/* "samples", or "counts". */
const char *counts_noun(const struct workspace *workspace);
/*
 * False for a count that is neither the first, nor of accesses to data, nor the one that the user
 * picked. The first, which is of instructions, says nothing `about_types`.
 */
bool counts_event_is_main(const struct workspace *workspace, uint32_t event, bool about_types);
/* The event; with the writes or the reads that went as far, if it counts such. */
u32_vector counts_kin(const struct workspace *workspace, uint32_t event);
/* The reads and writes that went furthest: past the last level, else past L1, else any. */
u32_vector counts_deepest_events(const struct workspace *workspace);
/* Notes each binary of `profile`, which may be the base's, that is not the one that was counted. */
void counts_note_unmatched(struct workspace *workspace, const struct profile *profile);
