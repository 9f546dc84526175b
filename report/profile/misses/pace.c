/*
 * Between two of its ticks, an instruction has taken about one period. If that was all misses, it
 * has fetched a line every 150 ns or sooner: 100 KiB, at 4 kHz. So two ticks that are close in time
 * and closer than that in memory show a small working set, though it may move on too soon for
 * any line to be sampled twice.
 */
#include "report/profile/misses/evidence.h"
#include "report/profile/profile.h"

enum {
	SLOWEST_MISS = 150, /* ns */
	/* Over more periods, other code may have evicted the lines. */
	LONGEST_GAP = 8,
};

struct last_tick {
	uint64_t key; /* the thread and the instruction */
	const struct sampled_access *access;
};

void misses_limit_by_pace(struct evidence_window *window)
{
	KEY_TABLE(struct last_tick) ticks = { 0 };

	vector_each(access, &window->accesses) {
		if (!access->address || access->miss < SURE_HIT)
			continue;
		struct last_tick *last = key_table_get(&ticks, run_of(access));
		const struct sampled_access *before = last->access;

		last->access = access;
		if (!before || access->time - before->time > LONGEST_GAP * (uint64_t)access->period)
			continue;
		uint64_t apart = MAX(access->address, before->address) -
				 MIN(access->address, before->address);

		access->miss *= MIN((float)apart / CACHE_LINE * SLOWEST_MISS / access->period, 1);
	}
	key_table_free(&ticks);
}
