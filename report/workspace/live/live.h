/*
 * live: feeds a report from a stream. A thread only gathers the chunks as they come; they are
 * counted at each refresh, so the report changes only then, and on the caller's thread.
 */
#pragma once

#include "report/workspace/workspace.h"

struct live;

struct live_request {
	uint64_t delay; /* between refreshes, in nanoseconds */
	bool zeroing;
	char **recorder_options; /* or NULL */
};

/* Starts prec, unless `workspace`, which must be initialised, has an input. */
struct error *live_start(struct workspace *workspace, const struct live_request *request,
			 bool in_browser, struct live **ret);
/* Stops the recorder, and says in the report whether the stream was whole. */
void live_destroy(struct live *live);
DEFINE_CLEANUP(struct live, live_destroy)

/* Waits until a refresh is due (true), or until `fd`, which may be -1, can be read or a signal
 * comes. */
bool live_wait(struct live *live, int fd);

enum refresh_kind {
	REFRESH_DECAY, /* old counts fall to 7/8 */
	REFRESH_ZERO,  /* they go */
	REFRESH_SKIP,  /* the report stays as it is, and the new samples are dropped */
};

/* All that was built from the report is stale afterwards, unless it was skipped. */
void live_refresh(struct live *live, enum refresh_kind kind);
/* Empties the report, and begins a new interval. */
void live_start_afresh(struct live *live);
/* Whether the last refresh took the end of the stream. */
bool live_has_ended(const struct live *live);
