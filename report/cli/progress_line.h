/* progress_line: shows long work on one line of standard error, if that is a terminal. */
#pragma once

#include <stdio.h>

#include "report/profile/progress.h"

struct progress_line {
	struct progress *progress; /* NULL unless it is watched */
	FILE *out;
	FILE *guard;
};

/* `line` must be zeroed, and must not move. */
void progress_line_start(struct progress_line *line, struct progress *progress);
/*
 * The stream to write to in place of `out`. If that may reach the terminal, perhaps through a
 * pager, the first bytes end the line for good.
 */
FILE *progress_line_guard(struct progress_line *line, FILE *out);
/* Wipes the line, and flushes and closes the guard. */
void progress_line_stop(struct progress_line *line);
