#include "report/code/accesses.h"

struct code_key {
	uint64_t address;
	uint32_t binary;
	uint32_t is_second; /* the store of a string copy */
};

struct known_access {
	struct code_key key;
	struct recovered_access found;
	bool has_second;
};

struct access_cache {
	struct binary_set *binaries;
	struct recovery_context context;
	uint32_t current_binary;
	KEY_SET(struct code_key) expected;
	KEY_SET(struct code_key) analysed_functions;
	KEY_TABLE(struct known_access) known;
};

/* A library without debug info is still declared by its callers. */
static const struct prototype *declared_prototype(void *owner, const char *symbol)
{
	struct access_cache *cache = owner;
	const struct catalog *catalog = cache->binaries->catalog;
	const struct prototype *found = NULL;
	const char *found_in = NULL;

	/* C names have no types in them, and can mean something else in each binary. */
	for (uint32_t id = 0; !strncmp(symbol, "_Z", 2) && id < catalog->binaries.count; id++) {
		struct debug_info *info = id == cache->current_binary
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
	cache->context = (struct recovery_context){ cache, strings, declared_prototype, NULL };
	return cache;
}

void access_cache_destroy(struct access_cache *cache)
{
	if (!cache)
		return;
	key_table_free(&cache->expected);
	key_table_free(&cache->analysed_functions);
	key_table_free(&cache->known);
	free(cache);
}

void access_cache_expect(struct access_cache *cache, uint32_t binary, uint64_t address)
{
	key_table_get(&cache->expected, { address, binary, false });
}

static void analyse_function(struct access_cache *cache, uint32_t id, uint64_t address)
{
	struct debug_info *info = binary_set_debug_info(cache->binaries, id);
	struct binary *binary = binary_set_get(cache->binaries, id);
	uint64_t entry;
	bool added;

	if (!recovery_function_entry(binary, info, address, &entry))
		return;
	key_table_add(&cache->analysed_functions, &added, { entry, id, false });
	if (!added)
		return;
	cache->current_binary = id;
	AUTO(recovery_destroy_at)
	struct analysis *analysis = recovery_analyse(&cache->context, binary, info, entry);
	const struct flow_graph *graph = recovery_graph(analysis);

	for (uint32_t i = 0; i < graph->instructions.count; i++) {
		const struct instruction *at = &graph->instructions.at[i];
		bool copies = at->operation == OP_STRING_COPY;

		if (!at->access || (cache->expected.count &&
				    !key_table_find(&cache->expected, { at->address, id, false })))
			continue;
		for (uint32_t is_second = 0; is_second <= copies; is_second++) {
			struct known_access known = { { at->address, id, is_second },
						      recovery_access(analysis, i,
								      is_second ? ACCESS_STORE
										: ACCESS_LOAD),
						      copies };

			*key_table_get(&cache->known, known.key) = known;
		}
	}
}

static const struct known_access *learn(struct access_cache *cache, uint32_t id, uint64_t address)
{
	struct recovered_access found = { .outcome = RECOVERY_FAILED };
	struct instruction instruction;
	bool added;
	struct binary *binary = binary_set_get(cache->binaries, id);

	if (binary_may_be_rewritten(binary, address)) {
		found.outcome = RECOVERY_AMBIGUOUS;
	} else if (!binary_decode(binary, address, &instruction)) {
		found.outcome = RECOVERY_NO_CODE;
	} else if (!instruction.access || instruction.flags & INSTRUCTION_STACK_ACCESS) {
		found.outcome = instruction.access ? RECOVERY_STACK : RECOVERY_NOT_MEMORY;
	} else {
		found.shape.size = instruction.memory.size;
		analyse_function(cache, id, address);
	}
	struct known_access *known = key_table_add(&cache->known, &added, { address, id, false });

	if (added)
		known->found = found;
	return known;
}

struct recovered_access access_cache_find(struct access_cache *cache, uint32_t binary,
					  uint64_t address, enum access access)
{
	const struct known_access *known = key_table_find(&cache->known, { address, binary, false })
						   ?: learn(cache, binary, address);
	struct recovered_access found = known->found;

	if (known->has_second && access == ACCESS_STORE)
		return key_table_get(&cache->known, { address, binary, true })->found;
	if (known->has_second && access != ACCESS_LOAD)
		found.outcome = RECOVERY_AMBIGUOUS;
	return found;
}
