/*
 * report_file: the file that -o names. What it held stays until there is something to put in its
 * place, since some views read their input only while they print.
 */
#pragma once

#include <stdio.h>

#include "common/base/error.h"
#include "report/core/report_options.h"

/* Stays in place while it is open. */
struct report_file {
	FILE *out;
	const char *path; /* NULL for standard output */
	int fd;
	bool holds_old_text;
};

/* Refuses a recording, as -o is easy to type for -i. */
struct error *report_file_check(const struct report_options *options);
struct error *report_file_open(struct report_file *file, const char *path);
/* A report that `is_whole` replaces the file even if empty. Standard output stays open. */
struct error *report_file_close(struct report_file *file, bool is_whole);
