/* pace: how long to wait between drains of the rings, and when a round has lasted long enough. */
#pragma once

#include "common/base/macros.h"

enum {
	FLUSH_MS = 940, /* with the longest wait, under a second */
	SHORTEST_WAIT_MS = 2,
};

/* Zero it but for the first two. */
struct pace {
	uint64_t wait_ms;
	bool is_always_prompt; /* as waits, filters and a live view need */
	uint64_t last_exec;
	uint64_t last_round;
	uint64_t last_flush;
};

/* Call after each drain. Sets the next wait, and tells whether the round should end. */
bool pace_after_drain(struct pace *pace, uint64_t time, bool saw_exec);
/* Tells whether the pipeline will flush at this round. */
bool pace_end_round(struct pace *pace, uint64_t time);
