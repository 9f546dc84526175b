/* run_prep: what prep's main() does, in this process, for tests that need thousands of runs. */
#pragma once

#include "common/base/buffer.h"

struct prep_outcome {
	int status;   /* as prep would exit, but never 1 */
	char *report; /* its standard output */
	size_t report_size;
	char *complaint;  /* the error, or the damage; NULL if the status is 0 */
	uint64_t samples; /* that were read */
};

/* Reports on a file that holds `bytes`. In `options`, spaces part the words, and @ is that file. */
struct prep_outcome run_prep(const void *bytes, size_t size, const char *options);
void prep_outcome_free(struct prep_outcome *outcome);
