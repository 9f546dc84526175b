#include "report/binaries/callers.h"

#include "common/base/parallel.h"
#include "report/debuginfo/languages/language.h"
#include "report/recovery/call_arguments.h"
#include "report/recovery/owners.h"

enum {
	MOST_TAIL_CALLS = 2, /* in a row */
};

struct known_caller {
	struct {
		uint64_t entry;
		uint64_t binary;
	} key;
	struct binary *binary;
	struct debug_info *info;
	struct type *character;
	bool is_pending;
	described_call_vector calls; /* by address */
};

struct known_routine {
	struct {
		const char *name; /* or NULL */
		uint64_t entry;	  /* if it has no name */
		uint64_t binary;
	} key;
	argument_trace trace;
};

struct caller_cache {
	struct binary_set *binaries;
	struct string_table *strings;
	pthread_mutex_t lock; /* as in struct recovery_context */
	bool defers;
	KEY_TABLE(struct known_caller) callers;
	KEY_TABLE(struct known_routine) routines;
};

struct question {
	struct caller_cache *cache;
	struct code_address at;
	uint32_t number; /* of the access, in its instruction */
	struct access_shape shape;
	uint32_t calling_binary;
};

struct caller_cache *caller_cache_create(struct binary_set *binaries, struct string_table *strings)
{
	struct caller_cache *cache = NEW(struct caller_cache);

	cache->binaries = binaries;
	cache->strings = strings;
	pthread_mutex_init(&cache->lock, NULL);
	return cache;
}

void caller_cache_destroy(struct caller_cache *cache)
{
	vector_each(caller, &cache->callers) {
		call_arguments_free(&caller->calls);
		free(caller->character);
	}
	vector_each(routine, &cache->routines)
		key_table_free(&routine->trace);
	key_table_free(&cache->callers);
	key_table_free(&cache->routines);
	free(cache);
}

static void describe_calls(struct known_caller *caller, struct analysis *analysis)
{
	caller->character = type_new_char(caller->key.binary);
	call_arguments_describe(analysis, caller->character, &caller->calls);
}

static bool wants_no_access(void *owner, uint64_t address)
{
	(void)owner;
	(void)address;
	return false;
}

static void analyse_if_pending(void *context, size_t index)
{
	struct caller_cache *cache = context;
	struct known_caller *caller = &cache->callers.at[index];
	struct recovery_context outside = { .strings = cache->strings,
					    .wants_access = wants_no_access,
					    .solves_calls = true,
					    .lock = &cache->lock };

	if (!caller->is_pending)
		return;
	AUTO(recovery_destroy_at)
	struct analysis *analysis =
		recovery_analyse(&outside, caller->binary, caller->info, caller->key.entry);

	describe_calls(caller, analysis);
	caller->is_pending = false;
}

void caller_cache_take(struct caller_cache *cache, struct code_address entry,
		       struct analysis *analysis)
{
	bool added;
	struct known_caller *caller =
		key_table_add(&cache->callers, &added, { entry.address, entry.binary });

	if (added)
		describe_calls(caller, analysis);
}

void caller_cache_defer(struct caller_cache *cache)
{
	cache->defers = true;
}

void caller_cache_catch_up(struct caller_cache *cache)
{
	cache->defers = false;
	if (cache->callers.count)
		parallel_for(cache->callers.count, analyse_if_pending, cache);
}

/* Those of the function that has code at `address`. They last as long as the cache. */
static described_call_vector calls_around(const struct question *q, uint64_t address)
{
	struct caller_cache *cache = q->cache;
	struct debug_info *info = binary_set_debug_info(cache->binaries, q->calling_binary);
	struct binary *binary = binary_set_get(cache->binaries, q->calling_binary);
	uint64_t entry;
	bool added;
	const struct symbol *symbol = info ? NULL : binary_function_at(binary, address);

	if ((!info && !(symbol && language_handles_text(symbol->name))) ||
	    !recovery_function_entry(binary, info, address, &entry))
		return (described_call_vector){ 0 };
	struct known_caller *caller =
		key_table_add(&cache->callers, &added, { entry, q->calling_binary });

	if (added)
		*caller = (struct known_caller){ caller->key, binary, info, .is_pending = true };
	/* The kernel and its modules share too much that is read when first needed. */
	if (!cache->defers || binary->kind != BINARY_FILE)
		analyse_if_pending(cache, caller - cache->callers.at);
	else /* Only the binaries that have samples were read before the threads start. */
		binary_read_tables(binary);
	return caller->calls;
}

/* From a call of `name`, or else of `entry`. NULL if that doesn't lead to the access. */
static const struct traced_access *trace_from(const struct question *q, const char *name,
					      uint64_t entry)
{
	struct caller_cache *cache = q->cache;
	bool added;
	struct known_routine *routine = key_table_add(
		&cache->routines, &added,
		{ name ? string_table_intern(cache->strings, name) : NULL, entry, q->at.binary });

	if (added)
		argument_trace_run(&routine->trace, binary_set_get(cache->binaries, q->at.binary),
				   name, entry);
	return key_table_find(&routine->trace, { q->at.address, q->number });
}

static const struct traced_access *trace_call(const struct question *q,
					      const struct described_call *call)
{
	if (!call->target)
		return trace_from(q, call->name, 0);
	return q->calling_binary == q->at.binary ? trace_from(q, NULL, call->target) : NULL;
}

/*
 * Counts the calls that may have led to the access, and leaves the answer of the last. That is
 * `call` itself, or else tail calls in its callee, which leave no return address.
 */
static size_t follow_call(const struct question *q, const struct described_call *call, int depth,
			  struct recovered_access *found)
{
	const struct traced_access *traced = trace_call(q, call);
	size_t count = 0;

	if (traced) {
		*found = call_arguments_read(call, traced, q->shape);
		found->routine = *call->name ? call->name : NULL;
		return 1;
	}
	if (!call->target || depth == MOST_TAIL_CALLS)
		return 0;
	described_call_vector calls = calls_around(q, call->target);

	vector_each(next, &calls)
		if (next->is_tail_call)
			count += follow_call(q, next, depth + 1, found);
	return count;
}

/* The one whose last byte is at `address`, or NULL. */
static const struct described_call *find_call(const struct question *q, uint64_t address)
{
	described_call_vector calls = calls_around(q, address);
	size_t index = vector_partition_point(call, &calls, call->code.end <= address);

	return index < calls.count && calls.at[index].code.end == address + 1 ? &calls.at[index]
									      : NULL;
}

/* An interpreter's loop is slow to analyse, and seldom knows more than its own helpers do. */
static bool is_worth_asking(const struct question *q, uint64_t address)
{
	struct binary *binary = binary_set_get(q->cache->binaries, q->at.binary);
	struct debug_info *info = binary_set_debug_info(q->cache->binaries, q->at.binary);
	const struct symbol *caller = binary_function_at(binary, address);
	uint64_t entry;

	return q->calling_binary != q->at.binary || !caller ||
	       caller->end - caller->start < LARGE_CALLER || !info ||
	       !debug_info_function_entry(info, q->at.address, &entry);
}

static struct recovered_access ask_caller(const struct question *q, uint64_t address)
{
	const struct described_call *call =
		is_worth_asking(q, address) ? find_call(q, address) : NULL;
	struct recovered_access found = { 0 };

	return call && follow_call(q, call, 0, &found) == 1 ? found
							    : (struct recovered_access){ 0 };
}

/* Whether it is to the very function that makes the access, with no tail call between. */
static bool is_direct(const struct question *q, const struct described_call *call)
{
	struct debug_info *info = binary_set_debug_info(q->cache->binaries, q->at.binary);
	struct binary *binary = binary_set_get(q->cache->binaries, q->at.binary);
	uint64_t entry;

	if (!recovery_function_entry(binary, info, q->at.address, &entry))
		return false;
	if (call->target)
		return q->calling_binary == q->at.binary && call->target == entry;
	const struct symbol *symbol = binary_function_at(binary, entry);

	return symbol && !strcmp(symbol->name, call->name);
}

/* The `via` of `own`, with the holder of the container that was passed. */
static const char *ask_for_holder(const struct question *q, uint64_t address,
				  const struct recovered_access *own)
{
	const struct described_call *call = find_call(q, address);
	struct recovery_context context = { .strings = q->cache->strings };
	struct reading container;

	if (!call || !is_direct(q, call))
		return own->reading.via;
	vector_each(argument, &call->arguments) {
		struct fact_set facts = argument->facts;

		if (argument->position + 1 == own->container_argument &&
		    fact_set_choose(&facts, (struct access_shape){ .size = 1 }, &container) ==
			    CHOICE_MADE)
			return owners_extend(&context, own->reading.via, &container);
	}
	return own->reading.via;
}

/* False if the instruction makes several accesses of that kind. A pair counts as its first. */
static bool find_number(struct question *q, enum access access)
{
	struct binary *binary = binary_set_get(q->cache->binaries, q->at.binary);
	struct instruction instruction;
	struct effects effects;
	size_t count = 0;

	if (!binary_decode(binary, q->at.address, &instruction))
		return false;
	arch_lift(binary_arch(binary), &instruction, &effects);
	for (uint32_t number = 0; number < effects.access_count; number++) {
		if (access_is_explicit(&effects.accesses[number]) &&
		    effects.accesses[number].kinds & access &&
		    !(count && effects.accesses[number].place.base ==
				       effects.accesses[q->number].place.base)) {
			q->number = number;
			count++;
		}
	}
	return count == 1;
}

/* The function knew the type, but not whose memory it is. */
static struct recovered_access add_owner(struct recovered_access own, struct recovered_access found)
{
	const struct type *type = own.reading.spot.type;

	if (found.outcome != RECOVERY_TYPED || !found.shape.size ||
	    !readings_agree(&found.reading, &own.reading))
		return own;
	found.routine = NULL;
	if (!type_is_aggregate(type) && type_is_aggregate(found.reading.spot.type))
		return found;
	if (!type_is_aggregate(type) || type_same(type, found.reading.spot.type))
		own.reading.via = found.reading.via;
	return own;
}

struct recovered_access caller_cache_improve(struct caller_cache *cache, struct code_address at,
					     const struct call_query *query,
					     struct recovered_access own)
{
	struct question q = { cache, at, .shape = own.shape, .calling_binary = query->call.binary };
	bool is_typed = own.outcome == RECOVERY_TYPED;

	if (is_typed ? type_is_aggregate(own.reading.spot.type) && !query->wants_lead
		     : own.outcome != RECOVERY_FAILED)
		return own;
	if (own.container_argument)
		own.reading.via = ask_for_holder(&q, query->call.address, &own);
	if ((is_typed && own.reading.via) || own.is_from_elsewhere ||
	    !find_number(&q, query->access))
		return own;
	struct recovered_access found = ask_caller(&q, query->call.address);

	found.stores = own.stores;
	if (is_typed)
		return add_owner(own, found);
	return found.outcome == RECOVERY_FAILED ? own : found;
}
