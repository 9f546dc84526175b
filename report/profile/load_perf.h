/* load_perf: the part of profile_load() that is for a perf.data. */
#pragma once

#include "format/perf/perf_file.h"
#include "report/profile/load.h"

/* The observer sees the chunks that a prec.data of the same samples would have. */
struct error *profile_load_perf(struct profile *profile, struct input *input,
				const struct tally_request *request, struct load_observer observer);
