/* skid_notes: what a reader must know if a timer's skid is in doubt. See timer_skid.h. */
#pragma once

#include "report/workspace/workspace.h"

/* In any recording. Its alarm then replaces advice on how to record. */
bool skid_is_inconclusive(const struct profile *profile);
/* An alarm for each recording whose probe was inconclusive. */
void skid_note_inconclusive(struct workspace *workspace, const struct profile *profile);
/* For views of members: sentences that the caller frees, or NULL unless it went unmeasured. */
char *skid_remark_on_unmeasured(const struct profile *profile);
