/*
 * load_callgrind: the part of load for callgrind's files. Each count becomes one sample, whose
 * period is that count, so the batches can be packed and converted like any others.
 */
#pragma once

#include "report/profile/load.h"

/* With a binary's path behind it, names the property that says why that file was not used. */
#define PROPERTY_UNMATCHED "unmatched:"

/* With --separate-threads, callgrind leaves FILE empty, and writes FILE-01 and so on. */
bool callgrind_left_empty(const char *path);
struct error *profile_load_callgrind(struct profile *profile, struct input *input,
				     const struct tally_request *request,
				     struct load_observer observer);
