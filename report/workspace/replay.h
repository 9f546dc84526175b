/*
 * replay: reads the loaded recordings again, for a view that needs each sample's time or address.
 * Cells that had those would be as many as the samples.
 */
#pragma once

#include "report/workspace/workspace.h"

struct replayed_sample {
	const struct cell *cell; /* of one sample, with its task, CPU, time and whole address */
	uint32_t site;		 /* from 0; the same where all but the last three are the same */
	bool is_shown;		 /* by the filters */
};

/* The calls come from any thread, but one at a time. Each batch's samples come together. */
struct replay {
	void *context;
	void (*see_sample)(void *context, struct replayed_sample sample);
	/* If set, batches come in the order of the files, and no misses are estimated. */
	void (*end_batch)(void *context);
	/* It sees the samples that -C or --percentage relative took out too, as not shown. */
	bool sees_all;
};

/* May do nothing if no sample has an address. Needs `reads_again` in the load's settings. */
struct error *workspace_replay(struct workspace *workspace, struct replay replay);
/* Finds each recording's first and last time, if the load didn't. */
struct error *workspace_replay_for_times(struct workspace *workspace);

struct sliced_replay {
	unsigned details; /* enum detail; DETAIL_TIME and DETAIL_RECORDING are added */
	uint64_t time_slice;
	void *context;
	/* From any thread, but one at a time. A key may come many times. */
	void (*see_cell)(void *context, const struct cell *cell);
};

/* The same for cells that have a slice of time, which the caller adds up more coarsely. */
struct error *workspace_replay_slices(struct workspace *workspace, struct sliced_replay replay);
