/*
 * report_file: where a report goes. For a regular file, the report is first written to one with no
 * name, so that the earlier report outlasts a failure, a full disk or a signal.
 */
#pragma once

#include <stdio.h>

#include "common/base/error.h"

struct report_file {
	FILE *out;
	const char *name; /* NULL for standard output */
	char *path;	  /* with links followed; NULL for a stream, and once it is published */
};

/* `name` is NULL for standard output. */
struct error *report_file_open(struct report_file *file, const char *name);
/* Puts what was written in the earlier report's place. What is written later goes straight there.
 */
struct error *report_file_publish(struct report_file *file, bool is_private);
/* Drops what was not published. Standard output stays open. */
struct error *report_file_close(struct report_file *file);
