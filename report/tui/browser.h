/* browser: prep --tui, and prep --top on a terminal. */
#pragma once

#include "report/workspace/workspace.h"

/* Loads `workspace`, which must be initialised, or feeds it live; returns when the user quits. */
struct error *browser_run(struct workspace *workspace);
