/*
 * drain: moves records from the rings to the pipeline. A sample goes to the lane of its CPU. Any
 * other record goes to every lane, since each must know all processes and mappings.
 */
#pragma once

#include "record/capture/held_files.h"
#include "record/capture/pipeline.h"
#include "record/capture/rings.h"

/* Zero it but for the first three. */
struct drain {
	struct rings *rings;
	struct held_files *held;
	struct pipeline *pipeline;
	byte_buffer records[MOST_LANES];
	size_t bytes; /* taken from the rings in this round */
};

/* How many lanes it takes to keep up with those counters on all their CPUs. */
size_t drain_lanes_needed(const struct counters *counters, size_t cpus);
/* One pass over all rings. Tells whether a program was started. */
bool drain_rings(struct drain *drain);
void drain_end_round(struct drain *drain, struct recorder_news news);
void drain_free(struct drain *drain);
