/* perf_reader: feeds the records of a perf.data to the resolver, which makes batches of them. */
#pragma once

#include "common/resolver/resolver.h"
#include "format/perf/perf_file.h"

struct perf_reading {
	const char *symfs; /* or NULL */
	struct resolver_savings savings;
	struct batch_sink sink;
	uint64_t *bytes_done; /* kept up to date for the sink's sake */
};

/* Damage is no error: it is noted in `file`, before the last batch is passed on. */
struct error *perf_read_samples(struct perf_file *file, struct perf_reading reading);
