/* pprof: the profile in pprof's gzipped format, for it and for the stores that read it. */
#pragma once

#include "report/workspace/workspace.h"

/* `with_types` gives the samples the labels `type` and `member`. */
void pprof_print(struct workspace *workspace, bool with_types, FILE *out);
