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
/* Finds the reads and writes that went furthest: past the last level, else past L1, else any. */
void counts_find_deepest(struct workspace *workspace);
/* Fails for an option that needs what callgrind doesn't tell. */
struct error *counts_check_options(const struct workspace *workspace);
/* "12 samples"; or as counts don't add up, "9 Dr, 3 D1mr". `events` may be NULL for all. */
RETURNS_NONNULL char *counts_describe(const struct workspace *workspace, const u32_vector *events,
				      const struct cost *costs);
/* Notes each binary of `profile`, which may be the base's, that is not the one that was counted. */
void counts_note_unmatched(struct workspace *workspace, const struct profile *profile);
