/* folded: a line for each distinct stack, as flame graph tools read them. */
#pragma once

#include "report/workspace/workspace.h"

/* The sort event's period, behind the command and the frames from the outermost in. */
void folded_print(struct workspace *workspace, FILE *out);
