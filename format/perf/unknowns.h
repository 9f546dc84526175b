/* unknowns: notes what a perf.data holds that is not read, and that may change the result. */
#pragma once

#include "common/base/buffer.h"
#include "format/perf/perf_file.h"

/* Begins zeroed. */
struct unknowns {
	uint32_t record_types[8]; /* the first that were seen */
	size_t record_type_count;
	bool has_trace;
};

void unknowns_see_record(struct unknowns *unknowns, uint32_t type);
/* Appends a list in words, which also covers the flags of the events; or nothing. */
void unknowns_describe(const struct unknowns *unknowns, const struct perf_file *file,
		       byte_buffer *text);
