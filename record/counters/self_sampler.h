/* self_sampler: one event on the calling thread, whose samples are one word each. */
#pragma once

#include "record/counters/machine.h"

struct self_sampler {
	const struct kernel *kernel; /* NULL unless it is open */
	int fd;
	struct perf_event_mmap_page *ring;
};

/* Fills a zeroed one, which needs closing even after a failure. False, with errno, if it fails. */
bool self_sampler_start(const struct machine *machine, struct perf_event_attr attr,
			struct self_sampler *sampler);
/* Replaces `words` with all the samples so far. There is room for about 250. */
void self_sampler_read(const struct self_sampler *sampler, u64_vector *words);
void self_sampler_close(struct self_sampler *sampler);
