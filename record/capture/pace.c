#include "record/capture/pace.h"

enum {
	ROUND_MS = 25,
	/* Each wake-up finds the caches cold, so there are fewer while no program starts. */
	CALM_AFTER_MS = 1000,
	CALM_WAIT_MS = 50,
	CALM_ROUND_MS = 200,
};

static bool is_flush_due(const struct pace *pace, uint64_t time)
{
	return time - pace->last_flush >= FLUSH_MS * NS_PER_MS;
}

bool pace_after_drain(struct pace *pace, uint64_t time, bool saw_exec)
{
	pace->last_exec = saw_exec ? time : pace->last_exec;
	bool is_calm =
		!pace->is_always_prompt && time - pace->last_exec >= CALM_AFTER_MS * NS_PER_MS;

	/* While programs are being started, look often, to catch those that are deleted at once. */
	pace->wait_ms = saw_exec ? SHORTEST_WAIT_MS
				 : MIN(2 * pace->wait_ms, is_calm ? CALM_WAIT_MS : ROUND_MS);
	return is_flush_due(pace, time) ||
	       time - pace->last_round >= (is_calm ? CALM_ROUND_MS : ROUND_MS) * NS_PER_MS;
}

bool pace_end_round(struct pace *pace, uint64_t time)
{
	bool flushes = is_flush_due(pace, time);

	pace->last_round = time;
	pace->last_flush = flushes ? time : pace->last_flush;
	return flushes;
}
