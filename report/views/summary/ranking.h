/* ranking: sums by name, of which a finding wants the largest. A zeroed one is empty. */
#pragma once

#include "common/base/key_table.h"

struct ranked {
	/* Strings are interned, and may be NULL. */
	struct ranked_key {
		const char *name;
		const char *file;
		uint64_t number;
	} key;
	uint64_t sum;
};

typedef KEY_TABLE(struct ranked) ranking;

void ranking_add(ranking *all, struct ranked_key key, uint64_t value);
/* The largest first, and ties by their keys. Nothing can be added after this. */
void ranking_sort(ranking *all);
/* The first few names, as in "make, cc1, as and 3 more". The caller frees it. */
char *ranking_list(const ranking *all);
void ranking_free(ranking *all);
