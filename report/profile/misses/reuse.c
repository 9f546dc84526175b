/*
 * A line that is sampled again and again can't be missing.
 *
 * Between two misses of one line, about as many others must miss as L2 holds. So if a thread has M
 * samples that are misses, and L2 has C lines, a line that misses expects at most M / C of them. A
 * line's heat is its own expected count over that. Each instruction's samples are a mixture of
 * classes of heat, which is fitted by expectation-maximisation to how often each sample's line
 * was sampled besides.
 */
#include <math.h>

#include "report/profile/misses/evidence.h"

enum {
	CLASS_COUNT = 10
};

static const float class_heats[CLASS_COUNT] = { 1. / 32, 1. / 8, 0.5, 1, 2, 4, 16, 64, 256, 2048 };
/* Before any evidence, a miss is as likely as a hit. */
static const float first_weights[CLASS_COUNT] = { .36, .06, .04, .04, .04, .06, .1, .1, .1, .1 };

enum {
	ITERATIONS = 20,
	/* The first fit only has to tell the hot lines from the rest. */
	FIRST_ITERATIONS = 4,
	/* Heats vary within a class, so counts are negative binomial, with this shape. */
	SHAPE = 4,
	/* How many samples' worth an instruction's kind has in its mixture. */
	PRIOR_SAMPLES = 2,
};

struct mixture {
	float weights[CLASS_COUNT];
};

/* Samples that the model can't tell apart. */
struct observation {
	struct {
		uint32_t part;
		uint16_t others; /* samples on the same line */
		int16_t limit;	 /* M / C, as from steps_of() */
	} key;
	uint32_t count;
	uint32_t likelihoods; /* an index */
	float miss;
};

struct likelihoods {
	uint32_t key; /* `others` and `limit` */
	float of_class[CLASS_COUNT];
};

struct line_count {
	uint64_t key;
	uint32_t samples;
	uint32_t last;
	bool is_held_up; /* its only two samples may be one moment */
};

struct reuse {
	struct evidence_window *window;
	KEY_TABLE(struct line_count) lines, pages; /* of each thread */
	u32_vector line_of_access, page_of_access, observation_of_access;
	KEY_TABLE(struct observation) observations;
	KEY_TABLE(struct likelihoods) likelihoods;
};

static void reuse_free(struct reuse *reuse)
{
	key_table_free(&reuse->lines);
	key_table_free(&reuse->pages);
	vector_free(&reuse->line_of_access);
	vector_free(&reuse->page_of_access);
	vector_free(&reuse->observation_of_access);
	key_table_free(&reuse->observations);
	key_table_free(&reuse->likelihoods);
}

/*
 * A line's place in its page picks its cache sets. If the lines in use share few places, as in an
 * array of 4 KiB structs, they have only that part of the cache.
 */
static void measure_crowding(struct evidence_window *window)
{
	uint32_t lines_at[LINES_IN_PAGE] = { 0 }, lines = 0;
	float crowding[LINES_IN_PAGE];

	vector_each(access, &window->accesses) {
		bool is_new = access->line && access->previous == NO_ID;

		lines_at[access->line % LINES_IN_PAGE] += is_new;
		lines += is_new;
	}
	/* Less two standard errors, so that chance crowds nothing. */
	for (size_t i = 0; i < LINES_IN_PAGE; i++)
		crowding[i] = fmaxf(1, (lines_at[i] - 2 * sqrtf(lines_at[i])) * LINES_IN_PAGE /
					       MAX(lines, 1));
	vector_each(access, &window->accesses)
		access->crowding = crowding[access->line % LINES_IN_PAGE];
}

static void count_lines(struct reuse *reuse)
{
	struct evidence_window *window = reuse->window;

	vector_resize(&reuse->line_of_access, window->accesses.count);
	vector_resize(&reuse->page_of_access, window->accesses.count);
	vector_resize(&reuse->observation_of_access, window->accesses.count);
	key_table_reserve(&reuse->lines, window->accesses.count);
	AUTO_FREE uint32_t *latest = must_calloc(window->threads.count, sizeof(*latest));

	for (uint32_t i = 0; i < window->accesses.count; i++) {
		struct sampled_access *access = &window->accesses.at[i];
		uint64_t thread = hash_mix(1, access->thread);

		access->previous = NO_ID;
		if (!access->line)
			continue;
		struct line_count *line = key_table_get(&reuse->lines, access->line ^ thread);

		if (line->samples++) {
			access->previous = line->last;
			access->repeats_moment = line->last == latest[access->thread];
			reuse->page_of_access.at[i] = reuse->page_of_access.at[line->last];
		} else {
			reuse->page_of_access.at[i] = key_table_intern(
				&reuse->pages, access->line / LINES_IN_PAGE ^ thread);
		}
		line->is_held_up = line->samples == 2 && access->repeats_moment;
		line->last = latest[access->thread] = i;
		reuse->line_of_access.at[i] = line - reuse->lines.at;
		reuse->pages.at[reuse->page_of_access.at[i]].samples++;
	}
}

/* M / C for the access's thread and cache sets. */
static float limit_of(const struct evidence_window *window, const struct sampled_access *access)
{
	return MAX(window->threads.at[access->thread].misses, 1) * access->crowding /
	       (float)window->capacity;
}

/* Large counts differ too little to keep apart, so they keep their first four bits. */
static uint16_t rounded_count(uint32_t count)
{
	int spare = MAX(32 - __builtin_clz(count | 1) - 4, 0);

	return MIN(count >> spare << spare, UINT16_MAX);
}

/* Its logarithm, to the nearest half: the exponent of its square. */
static int16_t steps_of(float limit)
{
	float square = limit * limit * (float)M_SQRT2;
	uint32_t bits;

	memcpy(&bits, &square, sizeof(bits));
	return (int16_t)((bits >> 23) - 127);
}

static uint32_t likelihoods_of(struct reuse *reuse, uint16_t others, int16_t limit)
{
	bool added;
	struct likelihoods *found = key_table_add(&reuse->likelihoods, &added,
						  (uint32_t)others << 16 | (uint16_t)limit);
	double logs[CLASS_COUNT], most = -INFINITY;

	for (size_t i = 0; added && i < CLASS_COUNT; i++) {
		double mean = class_heats[i] * exp2(limit / 2.0);

		logs[i] = others * log(mean / (mean + SHAPE)) + SHAPE * log(SHAPE / (mean + SHAPE));
		most = fmax(most, logs[i]);
	}
	for (size_t i = 0; added && i < CLASS_COUNT; i++)
		found->of_class[i] = exp(fmax(logs[i] - most, -30));
	return found - reuse->likelihoods.at;
}

static void observe(struct reuse *reuse)
{
	struct evidence_window *window = reuse->window;

	key_table_clear(&reuse->observations);
	for (uint32_t i = 0; i < window->accesses.count; i++) {
		const struct sampled_access *access = &window->accesses.at[i];

		if (!access->line)
			continue;
		const struct line_count *line = &reuse->lines.at[reuse->line_of_access.at[i]];
		struct observation *seen = key_table_get(
			&reuse->observations,
			{ access->part, rounded_count(line->samples - 1 - line->is_held_up),
			  steps_of(limit_of(window, access)) });

		if (!seen->count++)
			seen->likelihoods =
				likelihoods_of(reuse, seen->key.others, seen->key.limit);
		reuse->observation_of_access.at[i] = seen - reuse->observations.at;
	}
}

/* The expectation step: adds each observation's posterior to its part's counts. */
static void expect(struct reuse *reuse, const struct mixture *mixtures, struct mixture *counts)
{
	float shares[CLASS_COUNT];

	for (size_t i = 0; i < CLASS_COUNT; i++)
		shares[i] = miss_share_at(class_heats[i]);
	memset(counts, 0, reuse->window->parts.count * sizeof(*counts));
	vector_each(seen, &reuse->observations) {
		const float *likelihoods = reuse->likelihoods.at[seen->likelihoods].of_class;
		float joint[CLASS_COUNT], sum = 0, miss = 0;

		for (size_t i = 0; i < CLASS_COUNT; i++) {
			joint[i] = mixtures[seen->key.part].weights[i] * likelihoods[i];
			sum += joint[i];
			miss += joint[i] * shares[i];
		}
		seen->miss = miss / sum;
		for (size_t i = 0; i < CLASS_COUNT; i++)
			counts[seen->key.part].weights[i] += joint[i] * (seen->count / sum);
	}
}

static void blend(struct mixture *result, const struct mixture *counts, const float *prior)
{
	float sum = PRIOR_SAMPLES;

	for (size_t i = 0; i < CLASS_COUNT; i++)
		sum += counts->weights[i];
	for (size_t i = 0; i < CLASS_COUNT; i++)
		result->weights[i] = (counts->weights[i] + PRIOR_SAMPLES * prior[i]) / sum;
}

/* A kind's mixture matters to instructions with few samples, so a hot one has no more say in it. */
static void maximise(const struct evidence_window *window, const struct mixture *counts,
		     struct mixture *mixtures)
{
	struct mixture kinds[KIND_COUNT] = { 0 };

	for (size_t id = 0; id < window->parts.count; id++)
		for (size_t i = 0; i < CLASS_COUNT; i++)
			kinds[window->parts.at[id].kind].weights[i] +=
				counts[id].weights[i] / window->parts.at[id].samples;
	for (size_t kind = 0; kind < KIND_COUNT; kind++)
		blend(&kinds[kind], &kinds[kind], first_weights);
	for (size_t id = 0; id < window->parts.count; id++)
		blend(&mixtures[id], &counts[id], kinds[window->parts.at[id].kind].weights);
}

/*
 * A page's lines have a 64th of its samples each, or more. With few samples, that tells of a small
 * table long before any of its lines is sampled twice.
 */
static float share_by_page(const struct reuse *reuse, uint32_t index)
{
	uint32_t elsewhere = reuse->pages.at[reuse->page_of_access.at[index]].samples -
			     reuse->lines.at[reuse->line_of_access.at[index]].samples;

	if (elsewhere < 2)
		return 1;
	return miss_share_at((elsewhere - 1.F) / LINES_IN_PAGE /
			     limit_of(reuse->window, &reuse->window->accesses.at[index]) / 2);
}

static void fit(struct reuse *reuse, int iterations)
{
	struct evidence_window *window = reuse->window;
	size_t count = window->parts.count;
	AUTO_FREE struct mixture *mixtures = must_calloc(2 * count, sizeof(*mixtures));

	observe(reuse);
	for (int i = 0; i < iterations; i++) {
		maximise(window, mixtures + count, mixtures);
		expect(reuse, mixtures, mixtures + count);
	}
	for (uint32_t i = 0; i < window->accesses.count; i++)
		if (window->accesses.at[i].line)
			window->accesses.at[i].miss =
				reuse->observations.at[reuse->observation_of_access.at[i]].miss *
				share_by_page(reuse, i);
	evidence_add_up(window);
}

void misses_from_reuse(struct evidence_window *window)
{
	AUTO(reuse_free) struct reuse reuse = { .window = window };

	count_lines(&reuse);
	measure_crowding(window);
	/* M is at most all samples. The first fit tells what it really is. */
	vector_each(thread, &window->threads)
		thread->misses = thread->placed;
	fit(&reuse, FIRST_ITERATIONS);
	fit(&reuse, ITERATIONS);
}
