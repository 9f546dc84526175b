/* pprof: the profile in pprof's gzipped format, for it and for the stores that read it. */
#pragma once

#include "report/workspace/workspace.h"

/* With the data-type view, samples get the labels `type` and `member`. */
void pprof_print(struct workspace *workspace, FILE *out);
