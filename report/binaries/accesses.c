#include "report/binaries/accesses.h"

#include "common/base/parallel.h"
#include "common/base/text.h"
#include "common/binary/kernel/code_marks.h"
#include "report/binaries/callers.h"
#include "report/recovery/explain.h"

struct code_key {
	uint64_t address;
	uint32_t binary;
	uint32_t number; /* of the access, in its instruction */
};

struct known_access {
	struct code_key key;
	struct recovered_access found;
	uint8_t store_number; /* not 0 if this one only loads, and that one stores */
};

struct explained_access {
	struct code_key key;
	string_vector lines;
};

/* One function to analyse. */
struct job {
	struct code_key key; /* its entry */
	struct access_cache *cache;
	struct binary *binary;
	struct debug_info *info;
	uint64_t size;
	u64_vector sampled;
	struct caller_cache *callers; /* if it is to be told of the calls; else NULL */
};

typedef KEY_TABLE(struct job) job_table;

struct access_cache {
	KEY_SET(struct code_key) expected;
	KEY_SET(struct code_key) expected_calls;
	KEY_TABLE(struct explained_access) explained; /* those of the last function asked about */
	pthread_mutex_t lock;			      /* for the rest */
	struct binary_set *binaries;
	struct string_table *strings;
	KEY_SET(struct code_key) analysed_functions;
	KEY_TABLE(struct known_access) known;
};

/* A library without debug info is still declared by its callers. */
static const struct prototype *declared_prototype(void *owner, const char *symbol)
{
	const struct job *job = owner;
	struct access_cache *cache = job->cache;
	const struct catalog *catalog = cache->binaries->catalog;
	const struct prototype *found = NULL;
	const char *found_in = NULL;
	HOLD_LOCK(&cache->lock);

	/* C names have no types in them, and can mean something else in each binary. */
	for (uint32_t id = 0; !strncmp(symbol, "_Z", 2) && id < catalog->binaries.count; id++) {
		struct debug_info *info =
			id == job->key.binary || catalog->binaries.at[id].kind != BINARY_FILE
				? NULL
				: binary_set_debug_info(cache->binaries, id);
		const struct prototype *prototype =
			info ? debug_info_prototype_named(info, symbol) : NULL;
		const char *build_id = catalog->binaries.at[id].key.build_id;

		/* Any would do, but the choice must not depend on the order of ids. */
		if (prototype && (!found || strcmp(build_id, found_in) < 0)) {
			found = prototype;
			found_in = build_id;
		}
	}
	return found;
}

struct access_cache *access_cache_create(struct binary_set *binaries, struct string_table *strings)
{
	struct access_cache *cache = NEW(struct access_cache);

	cache->binaries = binaries;
	cache->strings = strings;
	pthread_mutex_init(&cache->lock, NULL);
	return cache;
}

static void forget_explanations(struct access_cache *cache)
{
	vector_each(explained, &cache->explained)
		string_vector_free(&explained->lines);
	key_table_free(&cache->explained);
}

void access_cache_destroy(struct access_cache *cache)
{
	if (!cache)
		return;
	key_table_free(&cache->expected);
	key_table_free(&cache->expected_calls);
	key_table_free(&cache->analysed_functions);
	key_table_free(&cache->known);
	forget_explanations(cache);
	free(cache);
}

void access_cache_expect(struct access_cache *cache, uint32_t binary, uint64_t address)
{
	key_table_get(&cache->expected, { address, binary, 0 });
}

void access_cache_expect_call(struct access_cache *cache, uint32_t binary, uint64_t address)
{
	key_table_get(&cache->expected_calls, { address, binary, 0 });
}

void access_cache_expect_any(struct access_cache *cache)
{
	if (cache->expected.count)
		key_table_free(&cache->analysed_functions);
	key_table_free(&cache->expected);
}

static struct recovery_context context_of(struct job *job)
{
	return (struct recovery_context){ .owner = job,
					  .strings = job->cache->strings,
					  .declared_prototype = declared_prototype,
					  .solves_calls = job->callers,
					  .lock = &job->cache->lock };
}

/* For a copy from memory to memory; else 0. */
static uint8_t store_number(const struct effects *effects)
{
	for (uint8_t number = 1; number < effects->access_count; number++)
		if (effects->accesses->kinds == ACCESS_LOAD &&
		    !effects->accesses[number].is_implied &&
		    effects->accesses[number].kinds == ACCESS_STORE)
			return number;
	return 0;
}

static bool is_expected(void *owner, uint64_t address)
{
	const struct job *job = owner;
	const struct access_cache *cache = job->cache;

	return !cache->expected.count ||
	       key_table_find(&cache->expected, { address, job->key.binary, 0 });
}

static void analyse(struct job *job)
{
	struct access_cache *cache = job->cache;
	struct recovery_context context = context_of(job);

	context.wants_access = is_expected;
	AUTO(recovery_destroy_at)
	struct analysis *analysis =
		recovery_analyse(&context, job->binary, job->info, job->key.address);
	const struct flow_graph *graph = recovery_graph(analysis);
	AUTO_VECTOR VECTOR(struct known_access) found = { 0 };
	uint32_t id = job->key.binary;

	for (uint32_t i = 0; i < graph->instructions.count; i++) {
		const struct instruction *at = &graph->instructions.at[i];
		const struct effects *effects = recovery_effects(analysis, i);

		if (!at->access || !is_expected(job, at->address) ||
		    binary_may_be_rewritten(job->binary, at->address))
			continue;
		uint8_t store = store_number(effects);

		vector_push(&found,
			    { { at->address, id, 0 }, recovery_whole_access(analysis, i), store });
		if (store)
			vector_push(&found, { { at->address, id, store },
					      recovery_access(analysis, i, store),
					      store });
	}
	HOLD_LOCK(&cache->lock);

	key_table_get(&cache->analysed_functions, job->key);
	if (job->callers)
		caller_cache_take(job->callers, (struct code_address){ id, job->key.address },
				  analysis);
	vector_each(known, &found)
		*key_table_get(&cache->known, known->key) = *known;
}

/* False if no function has that address. */
static bool find_job(struct access_cache *cache, uint32_t id, uint64_t address, struct job *job)
{
	*job = (struct job){ .key.binary = id,
			     .cache = cache,
			     .info = binary_set_debug_info(cache->binaries, id),
			     .binary = binary_set_get(cache->binaries, id) };
	return recovery_function_entry(job->binary, job->info, address, &job->key.address);
}

static void analyse_function(struct access_cache *cache, uint32_t id, uint64_t address)
{
	struct job job;

	if (find_job(cache, id, address, &job) &&
	    !key_table_find(&cache->analysed_functions, job.key))
		analyse(&job);
}

/* Its outcome is RECOVERY_FAILED if only the analysis of its function can tell more. */
static struct recovered_access look_at(struct binary *binary, uint64_t address)
{
	struct instruction instruction;

	if (binary_may_be_rewritten(binary, address))
		return (struct recovered_access){ .outcome = RECOVERY_AMBIGUOUS };
	if (!binary_decode(binary, address, &instruction) ||
	    instruction_may_hide_access(&instruction))
		return (struct recovered_access){ .outcome = RECOVERY_NO_CODE };
	if (!instruction.access || instruction.flags & INSTRUCTION_STACK_ACCESS)
		return (struct recovered_access){ .outcome = instruction.access
								     ? RECOVERY_STACK
								     : RECOVERY_NOT_MEMORY };
	return (struct recovered_access){ .outcome = RECOVERY_FAILED,
					  .shape.size = instruction.memory.size };
}

static void analyse_if_needed(void *jobs, size_t index)
{
	struct job *job = (struct job *)jobs + index;
	bool is_needed = false;

	alloc_expect_megabytes();
	vector_each(address, &job->sampled) {
		struct recovered_access found = look_at(job->binary, *address);
		HOLD_LOCK(&job->cache->lock);

		is_needed |= found.outcome == RECOVERY_FAILED;
		if (found.outcome != RECOVERY_FAILED)
			key_table_get(&job->cache->known, { *address, job->key.binary, 0 })->found =
				found;
	}
	if (is_needed)
		analyse(job);
	vector_free(&job->sampled);
}

static int compare_jobs(const void *a, const void *b)
{
	return COMPARE(((const struct job *)b)->size, ((const struct job *)a)->size);
}

/* The kernel and its modules share too much that is read when first needed. */
static bool find_job_ahead(struct access_cache *cache, const bool *wanted, struct code_key at,
			   struct job *job)
{
	const struct catalog *catalog = cache->binaries->catalog;

	return at.binary < catalog->binaries.count && wanted[at.binary] &&
	       catalog->binaries.at[at.binary].kind == BINARY_FILE &&
	       find_job(cache, at.binary, at.address, job);
}

static void list_jobs(struct access_cache *cache, const bool *wanted, job_table *jobs)
{
	struct job job;
	bool added;

	vector_each(expected, &cache->expected) {
		if (!find_job_ahead(cache, wanted, expected->key, &job))
			continue;
		struct job *listed = key_table_add(jobs, &added, job.key);

		if (added) {
			const struct symbol *symbol =
				binary_function_at(job.binary, job.key.address);

			*listed = job;
			listed->size = symbol ? symbol->end - symbol->start : 0;
		}
		vector_push(&listed->sampled, expected->key.address);
	}
}

/* Most callers have samples of their own, and one analysis can serve both needs. */
static void mark_callers(struct access_cache *cache, const bool *wanted, job_table *jobs,
			 struct caller_cache *callers)
{
	struct job job;

	vector_each(call, &cache->expected_calls) {
		struct job *listed = find_job_ahead(cache, wanted, call->key, &job)
					     ? key_table_find(jobs, job.key)
					     : NULL;

		if (listed && listed->size < LARGE_CALLER && listed->info &&
		    debug_info_function_entry(listed->info, call->key.address, &(uint64_t){ 0 }))
			listed->callers = callers;
	}
}

void access_cache_work_ahead(struct access_cache *cache, const bool *wanted,
			     struct caller_cache *callers)
{
	job_table jobs = { 0 };

	list_jobs(cache, wanted, &jobs);
	mark_callers(cache, wanted, &jobs, callers);
	/* The largest first, or it might be left to run alone. */
	vector_sort(&jobs, compare_jobs);
	parallel_for(jobs.count, analyse_if_needed, jobs.at);
	key_table_free(&jobs);
}

static const struct known_access *learn(struct access_cache *cache, uint32_t id, uint64_t address)
{
	struct recovered_access found = look_at(binary_set_get(cache->binaries, id), address);
	bool added;

	if (found.outcome == RECOVERY_FAILED)
		analyse_function(cache, id, address);
	struct known_access *known = key_table_add(&cache->known, &added, { address, id, 0 });

	if (added)
		known->found = found;
	return known;
}

struct recovered_access access_cache_find(struct access_cache *cache, uint32_t binary,
					  uint64_t address, enum access access)
{
	const struct known_access *known = key_table_find(&cache->known, { address, binary, 0 })
						   ?: learn(cache, binary, address);
	struct recovered_access found = known->found;

	if (known->store_number && access == ACCESS_STORE)
		return key_table_get(&cache->known, { address, binary, known->store_number })
			->found;
	if (known->store_number && access != ACCESS_LOAD)
		found.outcome = RECOVERY_AMBIGUOUS;
	return found;
}

/* Only answers are kept of an analysis, so it is run again. */
static void explain_function(struct job *job)
{
	struct recovery_context context = context_of(job);
	AUTO(recovery_destroy_at)
	struct analysis *analysis =
		recovery_analyse(&context, job->binary, job->info, job->key.address);
	const struct flow_graph *graph = recovery_graph(analysis);

	forget_explanations(job->cache);
	for (uint32_t i = 0; i < graph->instructions.count; i++) {
		const struct instruction *at = &graph->instructions.at[i];
		uint8_t store = store_number(recovery_effects(analysis, i));

		if (!at->access)
			continue;
		string_vector *lines =
			&key_table_get(&job->cache->explained, { at->address, job->key.binary, 0 })
				 ->lines;

		explain_access(analysis, i, 0, lines);
		if (store) {
			vector_push(lines, must_strdup("and for the destination:"));
			explain_access(analysis, i, store, lines);
		}
	}
}

/* NULL if it takes the analysis to tell. */
static const char *plain_explanation(struct access_cache *cache, uint32_t binary, uint64_t address)
{
	switch (look_at(binary_set_get(cache->binaries, binary), address).outcome) {
	case RECOVERY_AMBIGUOUS:
		return "ambiguous: the kernel may have rewritten this instruction";
	case RECOVERY_NO_CODE:
		return "no-code: the instruction can't be read";
	case RECOVERY_STACK:
		return "stack: a push, pop, call or return";
	case RECOVERY_NOT_MEMORY:
		return "";
	default:
		break;
	}
	if (!binary_set_debug_info(cache->binaries, binary) &&
	    access_cache_find(cache, binary, address, ACCESS_LOAD).outcome == RECOVERY_FAILED)
		return "no-debug-info: no usable DWARF or BTF was found for this binary";
	return NULL;
}

void access_cache_explain(struct access_cache *cache, uint32_t binary, uint64_t address,
			  string_vector *lines)
{
	const char *plain = plain_explanation(cache, binary, address);
	struct code_key key = { address, binary, 0 };
	struct job job;

	if (!plain && !key_table_find(&cache->explained, key) &&
	    find_job(cache, binary, address, &job))
		explain_function(&job);
	const struct explained_access *explained =
		plain ? NULL : key_table_find(&cache->explained, key);

	if (explained)
		vector_each(line, &explained->lines)
			vector_push(lines, text_printable(*line));
	else if (!plain || *plain)
		vector_push(lines,
			    text_printable(
				    plain ?: "unresolved: no known function has this instruction"));
}
