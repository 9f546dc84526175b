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

#define PAGE_DOUBT 1.5 /* as in `scales` */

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
	double page_repeats;	     /* the pairs of the longest scale that share a page */
	double misses;
	double crowding;
};

/* One thread's samples of one instruction, in the current slices. */
struct open_slices {
	uint64_t key;
	uint64_t tick;
	float misses[SCALE_COUNT];
};

/* The same on one page, over the whole window. */
struct page_visits {
	uint64_t key;
	float misses;
};

/* A repeat has lowered `miss` already. Weighed by that, it would count less than other pairs. */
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

		for (size_t i = 0; earlier->part == access->part && i < SCALE_COUNT; i++)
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
	KEY_TABLE(struct page_visits) pages = { 0 };
	AUTO_FREE const struct sampled_access **last =
		must_calloc(window->threads.count, sizeof(*last));

	vector_each(access, &window->accesses) {
		struct locality *locality = &localities[access->part];
		const struct sampled_access *before = last[access->thread];
		uint64_t run = run_key(access->thread, access->part);

		if (access->miss < SURE_HIT)
			continue;
		count_pairs(key_table_get(&slices, run), access,
			    access->time >> window->period_bits, locality);
		count_repeats(window, access, locality);
		struct page_visits *page =
			key_table_get(&pages, hash_mix(run, access->line / LINES_IN_PAGE));

		locality->page_repeats +=
			access->repeats_moment ? 0 : coldness(access) * page->misses;
		page->misses += coldness(access);
		locality->misses += access->miss;
		locality->crowding += access->miss * access->crowding;
		if (before) {
			locality->neighbours += access->miss * before->miss;
			if (before->part == access->part)
				locality->own_neighbours += access->miss * before->miss;
		}
		last[access->thread] = access;
	}
	key_table_free(&slices);
	key_table_free(&pages);
}

/* 1 / L. Less two standard errors, so that a few repeats prove nothing. */
static double chance_of_repeat(double repeats, double pairs)
{
	return pairs > 0 ? (repeats - 2 * sqrt(repeats)) / pairs : 0;
}

static double heat_of(const struct evidence_window *window, const struct locality *locality)
{
	double cache = window->capacity * locality->own_neighbours / locality->neighbours /
		       (locality->crowding / locality->misses);
	/* Pages bound L, even where each thread lives too briefly to sample a line twice. */
	double chance = chance_of_repeat(locality->page_repeats, locality->pairs[SCALE_COUNT - 1]) /
			LINES_IN_PAGE / PAGE_DOUBT;

	for (size_t i = 0; i < SCALE_COUNT; i++)
		chance = fmax(chance, chance_of_repeat(locality->repeats[i], locality->pairs[i]) /
					      scales[i].doubt);
	return fmax(chance, 0) * cache;
}

void misses_limit_by_locality(struct evidence_window *window)
{
	size_t count = window->parts.count;
	AUTO_FREE struct locality *localities = must_calloc(count, sizeof(*localities));
	AUTO_FREE float *shares = must_calloc(count, sizeof(*shares));

	measure(window, localities);
	for (size_t id = 0; id < count; id++)
		shares[id] = localities[id].own_neighbours > 0
				     ? miss_share_at(heat_of(window, &localities[id]))
				     : 1;
	vector_each(access, &window->accesses)
		access->miss *= shares[access->part];
}
