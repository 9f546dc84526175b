/* Turns the model's probabilities into a level for each sample of the batches. */
#include "report/profile/misses/evidence.h"

enum {
	/* With fewer, a thread's own samples of an instruction say less than all threads' do. */
	FEW_SAMPLES = 8,
	ANY_THREAD = NO_ID,
};

/* Of the modelled samples of an instruction, in one thread or in all. */
struct outcome {
	uint64_t key; /* as from run_of() */
	uint32_t samples;
	float misses;
	float contended;
	float carried;
};

typedef KEY_TABLE(struct outcome) outcome_table;

/* Rounding errors are carried to the instruction's next sample, so that its sum is right. */
static bool round_to_miss(float miss, float *carried)
{
	bool is_miss = (*carried += miss) >= 0.5F;

	*carried -= is_miss;
	return is_miss;
}

static uint64_t level_of_miss(bool is_contended)
{
	return data_source_of_estimate(is_contended ? ESTIMATE_CONTENDED : ESTIMATE_MISS);
}

static uint64_t level_of_hit(const struct sampled_instruction *instruction, bool is_placed)
{
	if (!is_placed && instruction->placed <= instruction->unplaced)
		return data_source_of_estimate(ESTIMATE_UNKNOWN);
	return data_source_of_estimate(instruction->kind & (KIND_AFTER_BRANCH | KIND_NEAR_BRANCH)
					       ? ESTIMATE_BRANCH
					       : ESTIMATE_HIT);
}

static void level_modelled(struct evidence_window *window, struct miss_support *support)
{
	AUTO_FREE float *carried = must_calloc(window->instructions.count, sizeof(*carried));

	vector_each(access, &window->accesses) {
		bool is_miss = round_to_miss(access->miss, &carried[access->instruction]);

		*access->level =
			is_miss ? level_of_miss(access->is_contended)
				: level_of_hit(&window->instructions.at[access->instruction],
					       access->line);
		if (access->line && is_miss && !access->is_contended)
			support->cold_time += access->period;
	}
}

static void add_outcome(struct outcome *outcome, struct outcome more)
{
	outcome->samples += more.samples;
	outcome->misses += more.misses;
	outcome->contended += more.contended;
}

static void gather_outcomes(const struct evidence_window *window, outcome_table *outcomes)
{
	vector_each(access, &window->accesses)
		add_outcome(key_table_get(outcomes, run_of(access)),
			    (struct outcome){ .samples = 1,
					      .misses = access->miss,
					      .contended = access->is_contended * access->miss });
	for (size_t i = 0, count = outcomes->count; i < count; i++) {
		struct outcome own = outcomes->at[i];

		add_outcome(key_table_get(outcomes, run_key(ANY_THREAD, own.key)), own);
	}
}

/* For the samples of one site that the model left out. */
struct site_levels {
	uint64_t of[2]; /* a hit, and a miss */
	float miss;
	float *carried; /* NULL if none is a miss */
};

static struct site_levels levels_of_site(const struct evidence_window *window,
					 outcome_table *outcomes, const struct site_facts *facts)
{
	if (!facts->may_wait || facts->level)
		return (struct site_levels){ { facts->level }, .carried = NULL };
	uint64_t hit = level_of_hit(&window->instructions.at[facts->instruction], false);
	struct outcome *outcome =
		key_table_find(outcomes, run_key(facts->thread, facts->instruction));

	if (!outcome || outcome->samples < FEW_SAMPLES)
		outcome = key_table_find(outcomes, run_key(ANY_THREAD, facts->instruction));
	if (!outcome)
		return (struct site_levels){ { hit }, .carried = NULL };
	return (struct site_levels){ { hit,
				       level_of_miss(2 * outcome->contended > outcome->misses) },
				     outcome->misses / outcome->samples,
				     &outcome->carried };
}

static void level_the_rest(const struct evidence_window *window, outcome_table *outcomes,
			   const struct site_facts *facts, struct batch *batch)
{
	AUTO_FREE struct site_levels *sites = must_calloc(batch->sites.count, sizeof(*sites));
	const uint64_t *site_of = batch->columns[COLUMN_SITE].at;
	uint64_t *levels = batch->columns[COLUMN_DATA_SOURCE].at;

	for (size_t i = 0; i < batch->sites.count; i++)
		sites[i] = levels_of_site(window, outcomes, &facts[i]);
	for (size_t i = 0; i < batch->sample_count; i++) {
		const struct site_levels *site = &sites[site_of[i]];

		if (evidence_repeats_tick(batch, facts, i))
			levels[i] = levels[i - 1] | DATA_SOURCE_REPEATS_TICK;
		else if (!levels[i])
			levels[i] =
				site->of[site->carried && round_to_miss(site->miss, site->carried)];
	}
}

void misses_give_levels(struct evidence_window *window, struct batch *batches, size_t count,
			struct miss_support *support)
{
	outcome_table outcomes = { 0 };
	const struct site_facts *facts = window->sites.at;

	level_modelled(window, support);
	if (window->thinning > 1)
		gather_outcomes(window, &outcomes);
	for (struct batch *batch = batches; batch < batches + count; batch++) {
		level_the_rest(window, &outcomes, facts, batch);
		facts += batch->sites.count;
	}
	key_table_free(&outcomes);
}
