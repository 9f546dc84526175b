#include "common/binary/symbol_table.h"

#include <ctype.h>
#include <elf.h>
#include <xxhash.h>

#include "common/base/radix_sort.h"
#include "common/base/text.h"

bool symbol_is_cold_part_of(const struct symbol *part, const struct symbol *parent)
{
	return !symbol_is_cold_part(parent) && text_starts_with(part->name, parent->name) &&
	       text_starts_with(part->name + strlen(parent->name), ".cold");
}

bool symbols_name_one_function(const char *a, const char *b)
{
	size_t length = strcspn(a, ".");

	if (length != strcspn(b, "."))
		return false;
	for (size_t i = 0; i < length; i++)
		if (a[i] != b[i] && (!i || !strchr("CD", a[i - 1]) || !strchr("012", a[i])))
			return false;
	return true;
}

/* Some languages have @ inside their names. */
static size_t length_without_version(const char *name)
{
	const char *version = strchrnul(name, '@'), *end = version;

	while (isalnum((unsigned char)*end) || (*end && strchr("@_.+-", *end)))
		end++;
	return *end ? strlen(name) : (size_t)(version - name);
}

void symbol_table_add(struct symbol_table *table, struct symbol symbol)
{
	size_t length = symbol.target ? strlen(symbol.name) : length_without_version(symbol.name);

	if (symbol.end <= symbol.start)
		return;
	symbol.name = length ? arena_strndup(&table->names, symbol.name, length) : "";
	if (symbol.target)
		symbol.target = arena_strdup(&table->names, symbol.target);
	vector_push(&table->symbols, symbol);
	table->before_stretch.count = 0;
}

/* Among aliases, the name that a programmer would call comes first: write, not __libc_write. */
static int compare_aliases(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	return COMPARE(!*a->name, !*b->name)
		       ?: COMPARE(!a->sized, !b->sized)
		       ?: COMPARE(strspn(a->name, "_"), strspn(b->name, "_"))
		       ?: COMPARE(a->binding == STB_WEAK, b->binding == STB_WEAK)
		       ?: COMPARE(a->binding != STB_GLOBAL, b->binding != STB_GLOBAL)
		       ?: COMPARE(strlen(a->name), strlen(b->name))
		       ?: strcmp(a->name, b->name);
}

static bool is_sorted(const struct symbol_table *table)
{
	for (size_t i = 1; i < table->symbols.count; i++)
		if (table->symbols.at[i].start < table->symbols.at[i - 1].start)
			return false;
	return true;
}

static void sort_by_start(struct symbol_table *table)
{
	size_t count = table->symbols.count;
	AUTO_FREE struct keyed_index *order = must_realloc(NULL, 2 * count, sizeof(*order));
	AUTO_FREE struct symbol *unsorted = table->symbols.at;

	for (size_t i = 0; i < count; i++)
		order[i] = (struct keyed_index){ unsorted[i].start, i };
	radix_sort(order, order + count, count);
	table->symbols.at = must_realloc(NULL, table->symbols.capacity = count, sizeof(*unsorted));
	for (size_t i = 0; i < count; i++)
		table->symbols.at[i] = unsorted[order[i].index];
}

static void sort_symbols(struct symbol_table *table)
{
	if (!is_sorted(table))
		sort_by_start(table);
	struct symbol *all = table->symbols.at;

	for (size_t first = 0, end; first < table->symbols.count; first = end) {
		for (end = first + 1;
		     end < table->symbols.count && all[end].start == all[first].start;)
			end++;
		/* Most functions have a symbol and an unwind entry, already in order. */
		if (end - first > 2 ||
		    (end - first == 2 && compare_aliases(all + first, all + first + 1) > 0))
			qsort(all + first, end - first, sizeof(*all), compare_aliases);
	}
}

/* Whether `next` says nothing new beside `kept`, which starts no later. */
static bool absorb(struct symbol *kept, const struct symbol *next)
{
	if (next->start == kept->start) {
		kept->has_alias |=
			*next->name && next->sized && next->end == kept->end &&
			(!symbols_name_one_function(kept->name, next->name) ||
			 (kept->binding == STB_LOCAL && !strcmp(kept->name, next->name)));
		if (!kept->sized && next->sized) {
			kept->end = next->end;
			kept->sized = true;
		}
		return true;
	}
	/* A label, an unwind entry or a second entry point inside a function is part of it. */
	return kept->sized && *kept->name && next->start < kept->end &&
	       (!next->sized || next->end <= kept->end);
}

static void index_stretches(struct symbol_table *table)
{
	const struct symbol *all = table->symbols.at;
	size_t count = table->symbols.count;

	table->before_stretch.count = 0;
	if (!count)
		return;
	for (table->shift = 0; (all[count - 1].start - all->start) >> table->shift > count;)
		table->shift++;
	for (size_t i = 0; i < count; i++)
		while (table->before_stretch.count <= (all[i].start - all->start) >> table->shift)
			vector_push(&table->before_stretch, i);
	vector_push(&table->before_stretch, count);
}

void symbol_table_finish(struct symbol_table *table)
{
	size_t count = 0;

	sort_symbols(table);
	vector_each(next, &table->symbols) {
		struct symbol *kept = count ? &table->symbols.at[count - 1] : NULL;

		if (kept && absorb(kept, next))
			continue;
		if (kept)
			kept->end = MIN(kept->end, next->start);
		table->symbols.at[count++] = *next;
	}
	table->symbols.count = count;
	index_stretches(table);
}

const struct symbol *symbol_table_find(const struct symbol_table *table, uint64_t address)
{
	__auto_type near = table->symbols;

	if (!near.count || address < near.at->start)
		return NULL;
	if (table->before_stretch.count) {
		const uint32_t *bounds =
			&table->before_stretch.at[MIN((address - near.at->start) >> table->shift,
						      table->before_stretch.count - 2)];

		near.at += bounds[0];
		near.count = bounds[1] - bounds[0];
	}
	const struct symbol *last =
		near.at + vector_partition_point(symbol, &near, symbol->start <= address) - 1;

	return address < last->end ? last : NULL;
}

static uint64_t stem_hash(const char *name)
{
	return XXH3_64bits(name, strcspn(name, "."));
}

const struct symbol *symbol_table_namesake(struct symbol_table *table, const char *name,
					   const struct symbol *previous)
{
	for (size_t i = table->earlier_namesakes.count; i < table->symbols.count; i++) {
		__auto_type stem =
			key_table_get(&table->stems, stem_hash(table->symbols.at[i].name));

		vector_push(&table->earlier_namesakes, stem->last);
		stem->last = i + 1;
	}
	__auto_type stem = key_table_find(&table->stems, stem_hash(name));

	if (!stem)
		return NULL;
	uint32_t next =
		previous ? table->earlier_namesakes.at[previous - table->symbols.at] : stem->last;

	return next ? &table->symbols.at[next - 1] : NULL;
}

void symbol_table_free(struct symbol_table *table)
{
	key_table_free(&table->stems);
	vector_free(&table->earlier_namesakes);
	vector_free(&table->before_stretch);
	arena_free(&table->names);
	vector_free(&table->symbols);
}
