/* jit_advice: the flag that makes a runtime name its compiled code. */
#pragma once

#include "report/workspace/workspace.h"

/* If over a tenth of the samples are in such code. */
void jit_advice_note_nameless(struct workspace *workspace);
