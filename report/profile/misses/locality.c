/*
 * Lines that look cold over the whole window may be hot for a while, as in one
 * phase of a program, or one tile of a blocked loop.
 *
 * Of the pairs of an instruction's cold samples that fall in one slice of time, about one in L
 * shares a line, if it has L lines in use. If the instruction has the share S of the misses around
 * it, it has that share of the cache, and its lines have the heat S * C / L.
 */
#include <math.h>

#include "report/profile/misses/evidence.h"

enum {
	SCALE_COUNT = 4,
	LONGEST_SEARCH = 64,
};

/* A brief burst on a few lines can pass for a small working set, so short slices need more heat. */
static const struct {
	unsigned bits; /* a slice is two to that power periods long */
	float doubt;
} scales[SCALE_COUNT] = { { 3, 8 }, { 6, 6 }, { 9, 4 }, { 63, 1 } };

/* Pairs of samples, each weighed by how likely both are to be misses. */
struct locality {
	double pairs[SCALE_COUNT];
	double repeats[SCALE_COUNT]; /* the pairs that share a line */
	double neighbours;	     /* the pairs in which a sample follows any other */
	double own_neighbours;	     /* those in which that is of the same instruction */
	double crowding;
};

/* One thread's samples of one instruction, in the current slices. */
struct open_slices {
	uint64_t key;
	uint64_t tick;
	float misses[SCALE_COUNT];
};

/* A repeat has lowered `miss` already. Weighed by that, it would count for less than any other
 * pair. */
static float coldness(const struct sampled_access *access)
{
	return MIN(3 * access->miss, 1);
}

static void count_repeats(const struct evidence_window *window, const struct sampled_access *access,
			  struct locality *locality)
{
	uint32_t at = access->repeats_moment ? NO_ID : access->previous;

	for (int steps = 0; at != NO_ID && steps < LONGEST_SEARCH; steps++) {
		const struct sampled_access *earlier = &window->accesses.at[at];
		uint64_t differing = (earlier->time ^ access->time) >> window->period_bits;

		for (size_t i = 0; earlier->instruction == access->instruction && i < SCALE_COUNT;
		     i++)
			if (!(differing >> scales[i].bits))
				locality->repeats[i] += coldness(access) * coldness(earlier);
		at = earlier->previous;
	}
}

static void count_pairs(struct open_slices *open, const struct sampled_access *access,
			uint64_t tick, struct locality *locality)
{
	for (size_t i = 0; i < SCALE_COUNT; i++) {
		if ((open->tick ^ tick) >> scales[i].bits)
			open->misses[i] = 0;
		locality->pairs[i] += coldness(access) * open->misses[i];
		open->misses[i] += coldness(access);
	}
	open->tick = tick;
}

static void measure(const struct evidence_window *window, struct locality *localities)
{
	KEY_TABLE(struct open_slices) slices = { 0 };
	AUTO_FREE const struct sampled_access **last =
		must_calloc(window->threads.count, sizeof(*last));

	vector_each(access, &window->accesses) {
		struct locality *locality = &localities[access->instruction];
		const struct sampled_access *before = last[access->thread];

		if (access->miss < SURE_HIT)
			continue;
		count_pairs(key_table_get(&slices, run_of(access)), access,
			    access->time >> window->period_bits, locality);
		count_repeats(window, access, locality);
		locality->crowding += access->miss * access->crowding;
		if (before) {
			locality->neighbours += access->miss * before->miss;
			if (before->instruction == access->instruction)
				locality->own_neighbours += access->miss * before->miss;
		}
		last[access->thread] = access;
	}
	key_table_free(&slices);
}

static double heat_of(const struct evidence_window *window, const struct locality *locality,
		      double misses)
{
	double cache = window->capacity * locality->own_neighbours / locality->neighbours /
		       (locality->crowding / misses);
	double heat = 0;

	/* Less two standard errors, so that a few repeats prove nothing. */
	for (size_t i = 0; i < SCALE_COUNT; i++)
		if (locality->pairs[i] > 0)
			heat = fmax(heat, (locality->repeats[i] - 2 * sqrt(locality->repeats[i])) /
						  locality->pairs[i] * cache / scales[i].doubt);
	return heat;
}

void misses_limit_by_locality(struct evidence_window *window)
{
	size_t count = window->instructions.count;
	AUTO_FREE struct locality *localities = must_calloc(count, sizeof(*localities));
	AUTO_FREE float *shares = must_calloc(count, sizeof(*shares));

	measure(window, localities);
	for (size_t id = 0; id < count; id++)
		shares[id] = localities[id].own_neighbours > 0
				     ? miss_share_at(heat_of(window, &localities[id],
							     window->instructions.at[id].misses))
				     : 1;
	vector_each(access, &window->accesses)
		access->miss *= shares[access->instruction];
}
