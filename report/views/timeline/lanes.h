/* lanes: what each thread, or each CPU, did in each tick of the timeline. */
#pragma once

#include "report/output/series.h"
#include "report/workspace/metrics.h"

/* Zero it but for `workspace`. */
struct lanes {
	struct workspace *workspace;
	u32_vector threads; /* that have a lane, in its order. The rest share one more */
	size_t other_threads;
	u32_vector of_thread;	 /* the lane of each */
	struct series by_thread; /* of the metrics */
	struct series by_cpu;
};

void lanes_choose(struct lanes *lanes);
/* `values` are the cell's metrics. */
void lanes_add(struct lanes *lanes, const struct cell_key *cell, uint32_t tick,
	       const uint64_t *values);
void lanes_to_json(const struct lanes *lanes, size_t tick_count, json_object *object);
void lanes_free(struct lanes *lanes);
