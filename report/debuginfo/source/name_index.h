/* name_index: the numbers filed under each name. Keeps only hashes. A zeroed index is empty. */
#pragma once

#include "common/base/key_table.h"

struct name_link {
	uint32_t number;
	uint32_t previous; /* in `links`, plus one */
};

struct name_index {
	KEY_TABLE(struct {
		uint64_t key;
		uint32_t last; /* in `links`, plus one */
	}) names;
	VECTOR(struct name_link) links;
};

void name_index_add(struct name_index *index, const char *name, size_t length, uint32_t number);
/* NULL if there is none. */
const struct name_link *name_index_find(const struct name_index *index, const char *name);
void name_index_free(struct name_index *index);

static inline const struct name_link *name_index_next(const struct name_index *index,
						      const struct name_link *link)
{
	return link->previous ? &index->links.at[link->previous - 1] : NULL;
}

/* Last added first. */
#define each_named(link, index, name)                                                              \
	for (const struct name_link *link = name_index_find(index, name); link;                    \
	     link = name_index_next(index, link))
