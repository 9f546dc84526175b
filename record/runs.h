/*
 * runs: records a command many times, or two in turn, each run into a file of its own. Each has a
 * process to itself, so that it starts as the first did.
 */
#pragma once

#include "record/options.h"

/* `record` makes one recording. Both return a status for prec to exit with. */
int runs_record(const struct record_options *options, int (*record)(const struct record_options *));
