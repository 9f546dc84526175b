#include "report/views/advice/addresses.h"

enum {
	FEWEST_SIGHTINGS = 16,
	MALLOC_ALIGNMENT = 16,
	/* A gap of this many times the median lies between two regions. */
	LONGEST_GAP = 16,
	/* A sweep over more than this lasts for several samples, and so shows in their order. */
	VISIBLE_SWEEP = 128 << 20,
};

/* As glibc's malloc() lays them out. */
uint64_t spacing_stride(enum spacing spacing, uint64_t size)
{
	if (spacing == SPACING_HEAP)
		return MAX(roundup(size + sizeof(size_t), MALLOC_ALIGNMENT), 2 * MALLOC_ALIGNMENT);
	return spacing == SPACING_ARRAY ? size : 0;
}

static int compare_starts(const void *left, const void *right)
{
	const struct sighting *a = left, *b = right;

	return COMPARE(a->recording, b->recording) ?: COMPARE(a->start, b->start);
}

static int compare_times(const void *left, const void *right)
{
	const struct sighting *a = left, *b = right;

	return COMPARE(a->task, b->task) ?: COMPARE(a->time, b->time) ?: compare_starts(a, b);
}

/* If all multiples are even, the true stride may be twice as long. */
static bool has_stride(const u64_vector *gaps, uint64_t stride, bool may_be_even)
{
	size_t multiples = 0, odd = 0;

	vector_each(gap, gaps) {
		multiples += !(*gap % stride);
		odd += *gap % (2 * stride) == stride;
	}
	return 4 * multiples >= 3 * gaps->count && (may_be_even || 8 * odd >= gaps->count);
}

/* The longest step that nearly all objects keep to. */
static void find_skew(struct type_usage *usage, const sighting_vector *sightings)
{
	for (uint64_t step = CACHE_LINE; step; step /= 2) {
		size_t counts[CACHE_LINE] = { 0 };

		vector_each(sighting, sightings) {
			if (10 * ++counts[sighting->start % step] < 9 * sightings->count)
				continue;
			usage->skew = sighting->start % step;
			usage->skew_step = step;
			return;
		}
	}
}

/* They are in order of their starts. 0 for a recording's first. */
static uint64_t gap_before(const sighting_vector *sightings, size_t index)
{
	const struct sighting *own = &sightings->at[index];

	return own->recording == own[-1].recording ? own->start - own[-1].start : 0;
}

/* That of one recording. */
static uint64_t widest_span(const sighting_vector *sightings, uint64_t longest_gap)
{
	uint64_t widest = 0, span = 0;

	for (size_t i = 1; i < sightings->count; i++) {
		if (sightings->at[i].recording != sightings->at[i - 1].recording)
			span = 0;
		span += MIN(gap_before(sightings, i), longest_gap);
		widest = MAX(widest, span);
	}
	return widest;
}

void addresses_place_objects(struct type_usage *usage, sighting_vector *sightings, bool steps)
{
	const struct type *type = usage->entry->root.type;
	AUTO_VECTOR u64_vector gaps = { 0 };
	uint64_t size = MAX(type->size, 1);

	usage->spacing = steps ? SPACING_ARRAY : SPACING_LOOSE;
	usage->skew_step =
		gcd(steps ? size : MAX(type->declared_alignment, MALLOC_ALIGNMENT), CACHE_LINE);
	if (sightings->count < FEWEST_SIGHTINGS)
		return;
	find_skew(usage, sightings);
	vector_sort(sightings, compare_starts);
	for (size_t i = 1; i < sightings->count; i++)
		if (gap_before(sightings, i))
			vector_push(&gaps, gap_before(sightings, i));
	usage->spacing = SPACING_LOOSE;
	if (gaps.count < FEWEST_SIGHTINGS)
		return;
	if (has_stride(&gaps, size, steps))
		usage->spacing = SPACING_ARRAY;
	else if (has_stride(&gaps, spacing_stride(SPACING_HEAP, size), false))
		usage->spacing = SPACING_HEAP;
	vector_sort(&gaps, compare_u64);
	usage->span = widest_span(sightings, LONGEST_GAP * gaps.at[gaps.count / 2]);
}

/*
 * Random addresses rise half of the time. A stream may begin again between distant samples. What
 * moves by less than a byte a nanosecond is a working set that drifts, and no prefetcher follows.
 */
static bool is_monotonic(sighting_vector *sightings)
{
	AUTO_VECTOR u64_vector delays = { 0 };
	size_t pairs = 0, rises = 0, falls = 0;

	vector_sort(sightings, compare_times);
	for (size_t i = 1; i < sightings->count; i++)
		vector_push(&delays, sightings->at[i].time - sightings->at[i - 1].time);
	vector_sort(&delays, compare_u64);
	for (size_t i = 1; i < sightings->count; i++) {
		const struct sighting *last = &sightings->at[i - 1], *next = last + 1;

		if (last->task != next->task ||
		    next->time - last->time > delays.at[delays.count / 3] * 3 / 2)
			continue;
		pairs++;
		rises += next->start > last->start + (next->time - last->time);
		falls += last->start > next->start + (next->time - last->time);
	}
	return pairs >= 2 * FEWEST_SIGHTINGS && 4 * MAX(rises, falls) >= 3 * pairs;
}

enum pattern addresses_pattern(const struct type_usage *usage, sighting_vector *sightings,
			       enum motion motion)
{
	if (is_monotonic(sightings))
		return PATTERN_STREAM;
	if (motion == MOTION_STEPS)
		return sightings->count >= FEWEST_SIGHTINGS && usage->span > VISIBLE_SWEEP
			       ? PATTERN_RUNS
			       : PATTERN_STREAM;
	if (motion == MOTION_CHASES)
		return PATTERN_CHASE;
	return sightings->count >= FEWEST_SIGHTINGS ? PATTERN_RANDOM : PATTERN_UNKNOWN;
}
