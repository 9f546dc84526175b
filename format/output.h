/*
 * output: where the recording goes. A file is written under a temporary name until the run has
 * really started, so that a failed attempt never costs the recording that is already there.
 */
#pragma once

#include "common/base/error.h"

struct output {
	int fd;
	const char *name; /* for messages */
	char *path;	  /* with links followed */
	char *temporary;  /* NULL for a stream, and after output_commit() */
};

/* Whether `path` is "-", or another name for standard output. */
bool output_is_stdout(const char *path);
struct error *output_open(struct output *output, const char *path);
/* Moves any earlier recording to FILE.old. On failure the recording goes on, under another name. */
struct error *output_commit(struct output *output);
/* Reports a failure that the file system kept until now. */
struct error *output_close(struct output *output);
/* Removes a file that was never committed. */
void output_free(struct output *output);
