#include "report/profile/cell_order.h"

#include <xxhash.h>

#define HASH(...) XXH3_64bits((uint64_t[]){ __VA_ARGS__ }, sizeof((uint64_t[]){ __VA_ARGS__ }))

static uint64_t hash_text(const char *text)
{
	return XXH3_64bits(text, strlen(text));
}

static uint64_t hash_binary(const struct catalog *catalog, uint32_t id)
{
	return id == NO_ID ? 0
			   : HASH(hash_text(catalog->binaries.at[id].key.name),
				  hash_text(catalog->binaries.at[id].key.build_id));
}

static uint64_t hash_task(const struct catalog *catalog, uint32_t id)
{
	__auto_type process = catalog_process_of(catalog, id)->key;

	return HASH(hash_text(catalog->tasks.at[id].key.comm), catalog->tasks.at[id].key.execs,
		    catalog_thread_of(catalog, id)->key.tid, process.recording, process.pid,
		    process.generation);
}

static uint64_t hash_cell(const struct catalog *catalog, const struct cell_key *key,
			  const uint64_t *functions)
{
	uint64_t caller = key->caller_offset ? HASH(functions[key->caller], key->caller_offset) : 0;

	return HASH(functions[key->function] + caller, key->address, hash_task(catalog, key->task),
		    key->cpu, key->time, hash_binary(catalog, key->data_binary), key->data_address,
		    key->data_source,
		    catalog->hosts.count ? hash_text(catalog->hosts.at[key->host].key) : 0,
		    key->blame_offset, key->event, key->blame, key->mode, key->flags);
}

static int compare_ordered(const void *left, const void *right)
{
	const struct ordered_cell *a = left, *b = right;

	return COMPARE(a->stack_hash, b->stack_hash) ?: COMPARE(a->hash, b->hash);
}

ordered_cell_vector cells_in_order(const struct profile *profile)
{
	const struct catalog *catalog = &profile->catalog;
	AUTO_FREE uint64_t *functions = must_calloc(catalog->functions.count, sizeof(*functions));
	AUTO_FREE uint64_t *stacks = must_calloc(catalog->frames.nodes.count, sizeof(*stacks));
	ordered_cell_vector cells = { 0 };

	for (size_t id = 0; id < catalog->functions.count; id++) {
		__auto_type key = catalog->functions.at[id].key;

		functions[id] = HASH(hash_text(key.name), key.start, key.unread,
				     hash_binary(catalog, key.binary));
	}
	for (size_t id = 0; id < catalog->frames.nodes.count; id++) {
		__auto_type key = catalog->frames.nodes.at[id];
		struct location_key location = catalog->locations.at[key.label].key;

		stacks[id] = HASH(key.parent == NO_ID ? 0 : stacks[key.parent], location.address,
				  functions[location.function]);
	}
	vector_each(cell, &profile->cells)
		vector_push(&cells, { cell->key.stack == NO_ID ? 0 : stacks[cell->key.stack],
				      hash_cell(catalog, &cell->key, functions), cell });
	vector_sort(&cells, compare_ordered);
	return cells;
}
