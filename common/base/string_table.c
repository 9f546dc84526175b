#include "common/base/string_table.h"

#include <xxhash.h>

static struct key_slot *probe(const struct string_table *table, const char *text, uint32_t hash)
{
	for (uint32_t at = hash;; at++) {
		struct key_slot *slot = &table->index.slots[at & table->index.mask];

		if (!slot->id_plus_one ||
		    (slot->hash == hash && !strcmp(table->strings.at[slot->id_plus_one - 1], text)))
			return slot;
	}
}

const char *string_table_intern(struct string_table *table, const char *text)
{
	size_t length = strlen(text);
	uint32_t hash = XXH3_64bits(text, length);

	key_index_reserve(&table->index, table->strings.count);
	struct key_slot *slot = probe(table, text, hash);

	if (!slot->id_plus_one) {
		vector_push(&table->strings, arena_strndup(&table->arena, text, length));
		*slot = (struct key_slot){ hash, table->strings.count };
	}
	return table->strings.at[slot->id_plus_one - 1];
}

const char *string_table_find(const struct string_table *table, const char *text)
{
	if (!table->strings.count)
		return NULL;
	uint32_t found = probe(table, text, XXH3_64bits(text, strlen(text)))->id_plus_one;

	return found ? table->strings.at[found - 1] : NULL;
}

void string_table_free(struct string_table *table)
{
	arena_free(&table->arena);
	vector_free(&table->strings);
	free(table->index.slots);
	table->index = (struct key_index){ 0 };
}
