/*
 * A store doesn't wait for its line. It stalls only once the store queue is full of misses, and
 * then most ticks around it are stores' too. If few are, and it is the first instruction after a
 * branch, its time is that branch's penalty, however cold its line.
 */
#include "report/profile/misses/evidence.h"

#define RARE_STORES 0.25F
#define MOSTLY_STORES 0.5F

struct store_runs {
	float ticks;
	float after_store; /* those whose thread's last tick was on a cold store too */
};

static bool only_stores(const struct evidence_window *window, const struct sampled_access *access)
{
	return window->instructions.at[access->instruction].kind & KIND_STORES;
}

void misses_limit_by_penalties(struct evidence_window *window)
{
	AUTO_FREE struct store_runs *runs = must_calloc(window->instructions.count, sizeof(*runs));
	AUTO_FREE const struct sampled_access **last =
		must_calloc(window->threads.count, sizeof(*last));

	vector_each(access, &window->accesses) {
		const struct sampled_access *before = last[access->thread];

		if (!only_stores(window, access))
			continue;
		runs[access->instruction].ticks += access->miss;
		if (before && access->time - before->time < 3ULL * access->period / 2)
			runs[access->instruction].after_store += access->miss * before->miss;
		last[access->thread] = access;
	}
	vector_each(access, &window->accesses) {
		struct store_runs own = runs[access->instruction];

		if (own.ticks > 0 &&
		    window->instructions.at[access->instruction].kind & KIND_AFTER_BRANCH)
			access->miss *=
				ramp(own.after_store / own.ticks, RARE_STORES, MOSTLY_STORES);
	}
}
