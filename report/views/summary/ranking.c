#include "report/views/summary/ranking.h"

#include "common/base/buffer.h"

enum {
	MOST_LISTED = 3
};

void ranking_add(ranking *all, struct ranked_key key, uint64_t value)
{
	if (value)
		key_table_get(all, key)->sum += value;
}

static int compare_ranked(const void *left, const void *right)
{
	const struct ranked *a = left, *b = right;
	int order = COMPARE(b->sum, a->sum) ?: strcmp(a->key.name ?: "", b->key.name ?: "");

	order = order ?: strcmp(a->key.file ?: "", b->key.file ?: "");
	return order ?: COMPARE(a->key.number, b->key.number);
}

void ranking_sort(ranking *all)
{
	vector_sort(all, compare_ranked);
}

char *ranking_list(const ranking *all)
{
	size_t listed = MIN(all->count, MOST_LISTED);
	byte_buffer text = { 0 };

	for (size_t i = 0; i < listed; i++) {
		const char *name = all->at[i].key.name;

		if (i)
			buffer_printf(&text, i + 1 == all->count ? " and " : ", ");
		buffer_printf(&text, "%s", name && *name ? name : "[unknown]");
	}
	if (all->count > listed)
		buffer_printf(&text, " and %zu more", all->count - listed);
	return buffer_string(&text);
}

void ranking_free(ranking *all)
{
	key_table_free(all);
}
