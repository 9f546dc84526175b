/* script: a record for each sample, in the layout of perf script, which many other tools read. */
#pragma once

#include "report/workspace/workspace.h"

/* Loads `workspace`, which must be initialised, and prints each batch as it comes. */
struct error *script_print(struct workspace *workspace, FILE *out);
