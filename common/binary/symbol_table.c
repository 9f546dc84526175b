#include "common/binary/symbol_table.h"

#include <elf.h>
#include <xxhash.h>

void symbol_table_add(struct symbol_table *table, struct symbol symbol)
{
	size_t length = symbol.target ? strlen(symbol.name) : strcspn(symbol.name, "@");

	if (symbol.end <= symbol.start)
		return;
	symbol.name = length ? arena_strndup(&table->names, symbol.name, length) : "";
	if (symbol.target)
		symbol.target = arena_strdup(&table->names, symbol.target);
	vector_push(&table->symbols, symbol);
}

/* Among aliases, the name that a programmer would call comes first: write, not __libc_write. */
static int compare_aliases(const struct symbol *a, const struct symbol *b)
{
	return COMPARE(!*a->name, !*b->name)
		       ?: COMPARE(!a->sized, !b->sized)
		       ?: COMPARE(strspn(a->name, "_"), strspn(b->name, "_"))
		       ?: COMPARE(a->binding == STB_WEAK, b->binding == STB_WEAK)
		       ?: COMPARE(a->binding != STB_GLOBAL, b->binding != STB_GLOBAL)
		       ?: COMPARE(strlen(a->name), strlen(b->name))
		       ?: strcmp(a->name, b->name);
}

static int compare_symbols(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	return COMPARE(a->start, b->start) ?: compare_aliases(a, b);
}

/* Whether `next` says nothing new beside `kept`, which starts no later. */
static bool absorb(struct symbol *kept, const struct symbol *next)
{
	if (next->start == kept->start) {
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

void symbol_table_finish(struct symbol_table *table)
{
	size_t count = 0;

	vector_sort(&table->symbols, compare_symbols);
	vector_each(next, &table->symbols) {
		struct symbol *kept = count ? &table->symbols.at[count - 1] : NULL;

		if (kept && absorb(kept, next))
			continue;
		if (kept)
			kept->end = MIN(kept->end, next->start);
		table->symbols.at[count++] = *next;
	}
	table->symbols.count = count;
}

const struct symbol *symbol_table_find(const struct symbol_table *table, uint64_t address)
{
	size_t after = vector_partition_point(symbol, &table->symbols, symbol->start <= address);

	return after && address < table->symbols.at[after - 1].end ? &table->symbols.at[after - 1]
								   : NULL;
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
	arena_free(&table->names);
	vector_free(&table->symbols);
}
