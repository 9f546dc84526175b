/* perf_reader: feeds the records of a perf.data to the resolver, which makes batches of them. */
#pragma once

#include "common/resolver/resolver.h"
#include "format/perf/amendments.h"

struct perf_reading {
	const char *symfs;   /* or NULL */
	const char *vmlinux; /* or NULL */
	const struct amendments *amendments;
	struct resolver_savings savings;
	struct batch_sink sink;
	uint64_t *bytes_done; /* kept up to date for the sink's sake */
	/* Readers that run at once each follow all other records, but share out the samples. */
	uint64_t *claimed_blocks; /* begins as 0 */
	bool takes_kernel;	  /* just one does, as the kernel's symbols take long to read */
	const char **damage;	  /* set, if the file has any, before the last batch is passed on */
};

/* How many readers are worth running. */
size_t perf_reader_count(const struct perf_file *file, size_t cores);

/* Damage is no error. */
struct error *perf_read_samples(const struct perf_file *file, struct perf_reading reading);
