#include "report/debuginfo/source/name_index.h"

#include <xxhash.h>

void name_index_add(struct name_index *index, const char *name, size_t length, uint32_t number)
{
	__auto_type entry = key_table_get(&index->names, XXH3_64bits(name, length));

	vector_push(&index->links, { number, entry->last });
	entry->last = index->links.count;
}

const struct name_link *name_index_find(const struct name_index *index, const char *name)
{
	__auto_type entry = key_table_find(&index->names, XXH3_64bits(name, strlen(name)));

	return entry ? &index->links.at[entry->last - 1] : NULL;
}

void name_index_free(struct name_index *index)
{
	key_table_free(&index->names);
	vector_free(&index->links);
}
