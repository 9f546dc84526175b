/* Matches BTF's functions with the binary's symbols, which only their names can do. */
#include "common/flow/function_parts.h"
#include "report/debuginfo/btf/btf_state.h"
#include "report/debuginfo/languages/language.h"

enum {
	MOST_NEIGHBOURS = 8,
	MOST_CALLERS = 32,
	LARGEST_PADDING = 64,
};

static const struct symbol *symbol_of(const struct btf_source *source, const struct name_link *link)
{
	return &binary_functions(source->binary)->symbols.at[link->number];
}

static bool is_gcc_clone(const char *name)
{
	return strstr(name, ".isra.") || strstr(name, ".constprop.") || strstr(name, ".part.");
}

void btf_index_function_symbols(struct btf_source *source)
{
	const struct symbol_table *table = binary_functions(source->binary);

	name_index_free(&source->function_symbols);
	key_table_clear(&source->prototypes);
	vector_each(symbol, &table->symbols)
		if (*symbol->name && !symbol->target)
			name_index_add(&source->function_symbols, symbol->name,
				       strcspn(symbol->name, "."), symbol - table->symbols.at);
}

static char *stem_of(const struct symbol *symbol)
{
	return must_strndup(symbol->name, strcspn(symbol->name, "."));
}

/* The function that has code at `address`, which may be in its cold part; or NULL. */
static const struct symbol *function_around(struct btf_source *source, uint64_t address)
{
	const struct symbol *symbol = binary_function_at(source->binary, address);

	if (!symbol || !symbol_is_cold_part(symbol))
		return symbol;
	AUTO_FREE char *stem = stem_of(symbol);

	each_named(link, &source->function_symbols, stem)
		if (function_has_cold_part(source->binary, symbol_of(source, link), symbol))
			return symbol_of(source, link);
	return symbol;
}

bool btf_source_function_entry(void *self, uint64_t address, uint64_t *entry)
{
	const struct symbol *function = function_around(btf_source_indexed(self), address);

	if (function)
		*entry = function->start;
	return function;
}

void btf_source_read_function(void *self, uint64_t address, struct function_info *function)
{
	struct btf_source *source = btf_source_indexed(self);
	const struct symbol *hot = function_around(source, address);

	if (!hot)
		return;
	AUTO_FREE char *stem = stem_of(hot);

	vector_push(&function->ranges, { hot->start, hot->end });
	each_named(link, &source->function_symbols, stem) {
		const struct symbol *part = symbol_of(source, link);

		if (function_has_cold_part(source->binary, hot, part))
			vector_push(&function->ranges, { part->start, part->end });
	}
}

/*
 * Of all the functions with one name, pahole describes the first that it meets. A clone of the
 * name may be all that is left of another function, unless this one calls it.
 */
static bool has_namesake(const struct btf_source *source, const struct symbol *symbol)
{
	each_named(link, &source->function_symbols, symbol->name) {
		const struct symbol *other = symbol_of(source, link);

		if (other != symbol && !symbol_is_cold_part(other) &&
		    !(is_gcc_clone(other->name) &&
		      function_leads_into(source->binary, symbol, other)))
			return true;
	}
	return false;
}

/* The run of the one function that BTF has of that name, or NO_ID. */
static uint32_t run_of(const struct btf_source *source, const struct symbol *symbol)
{
	const struct name_link *link = name_index_find(&source->functions, symbol->name);

	return link && !link->previous ? source->named_nodes.at[link->number].run : NO_ID;
}

/* The run of the nearest function in one direction that has any, or NO_ID. */
static uint32_t run_beside(const struct btf_source *source, const struct symbol *symbol, int step)
{
	const struct symbol_table *table = binary_functions(source->binary);
	size_t at = symbol - table->symbols.at;

	for (int i = 0; i < MOST_NEIGHBOURS && at + step < table->symbols.count; i++, at += step) {
		const struct symbol *near = &table->symbols.at[at], *next = near + step;

		if ((step > 0 ? next->start - near->end : near->start - next->end) >
		    LARGEST_PADDING)
			break;
		/* gcc puts main() before all the rest. */
		if (run_of(source, next) != NO_ID && strcmp(next->name, "main") &&
		    !has_namesake(source, next))
			return run_of(source, next);
	}
	return NO_ID;
}

static bool calls_from_other_run(const struct btf_source *source, const struct symbol *caller,
				 const struct symbol *symbol)
{
	uint32_t run = run_of(source, caller);

	return run != NO_ID && run != run_of(source, symbol) && !has_namesake(source, caller) &&
	       function_leads_into(source->binary, caller, symbol);
}

/* For a static function between two units: whether it is the first of the second. */
static bool belongs_to_next_unit(const struct btf_source *source, const struct symbol *symbol)
{
	const struct symbol *last = &vector_last(&binary_functions(source->binary)->symbols);

	for (const struct symbol *next = symbol + 1; next <= last && next - symbol <= MOST_CALLERS;
	     next++)
		if (calls_from_other_run(source, next, symbol))
			return true;
	each_named(link, &source->function_symbols, "main")
		if (calls_from_other_run(source, symbol_of(source, link), symbol))
			return true;
	return false;
}

/*
 * A namesake that was inlined everywhere has no symbol, and pahole may still have described that.
 * It shows in the order, since the linker lays units out as pahole meets them.
 */
static bool is_described_out_of_place(const struct btf_source *source, const struct symbol *symbol)
{
	const struct symbol *own =
		symbol_table_find(binary_functions(source->binary), symbol->start);
	uint32_t run = own == symbol ? run_of(source, symbol) : NO_ID;

	if (run == NO_ID)
		return false;
	uint32_t before = run_beside(source, symbol, -1), after = run_beside(source, symbol, 1);

	if (after == run)
		return false;
	if (before != NO_ID && before != run &&
	    (before == after || (run < before && before < after)))
		return true;
	return symbol->binding == STB_LOCAL && belongs_to_next_unit(source, symbol);
}

static bool prototypes_agree(const struct prototype *a, const struct prototype *b)
{
	for (int reg = 0; reg < MOST_REGISTERS; reg++)
		if (!type_same_with_name(a->arguments[reg], b->arguments[reg]))
			return false;
	return type_same_with_name(a->result, b->result);
}

/* NULL unless all of that name agree. */
static struct prototype *prototype_of(struct btf_source *source, const char *name, bool is_global)
{
	struct prototype *found = NULL;

	/* BTF can't express how languages with mangled names pass arguments. */
	if (language_of_symbol(name)->symbol_prefix)
		return NULL;
	each_definition(link, source, &source->functions, name, is_global) {
		struct prototype *prototype = node_prototype(
			source, node_target(source->named_nodes.at[link->number].node));

		if (!prototype || (found && !prototypes_agree(found, prototype)))
			return NULL;
		found = prototype;
	}
	return found;
}

/* BTF doesn't say. Code that neither returns nor jumps elsewhere can't come back. */
static bool never_returns(struct binary *binary, const struct symbol *function)
{
	bool runs_on = true;
	struct instruction at;

	for (uint64_t address = function->start; address < function->end; address += at.length) {
		if (!binary_decode(binary, address, &at) || at.flow == FLOW_RETURN ||
		    at.flow == FLOW_INDIRECT_JUMP ||
		    ((at.flow == FLOW_JUMP || at.flow == FLOW_BRANCH) &&
		     at.immediate - function->start >= function->end - function->start))
			return false;
		if (!(at.flags & INSTRUCTION_NOP))
			runs_on = at.flow == FLOW_NEXT || at.flow == FLOW_BRANCH;
	}
	return !runs_on;
}

/* gcc gives a suffix to a function whose parameters it changes. clang changes static ones unseen.
 */
static bool keeps_convention(const struct btf_source *source, const struct symbol *symbol)
{
	return !strchr(symbol->name, '.') &&
	       (symbol->binding != STB_LOCAL || (source->has_gcc_code && !source->has_clang_code));
}

static const struct prototype *read_definition(struct btf_source *source, uint64_t entry)
{
	const struct symbol *symbol = binary_function_at(source->binary, entry);

	if (!symbol || symbol->start != entry || symbol->target ||
	    !keeps_convention(source, symbol) || has_namesake(source, symbol) ||
	    is_described_out_of_place(source, symbol))
		return NULL;
	struct prototype *prototype =
		prototype_of(source, symbol->name, symbol->binding != STB_LOCAL);

	if (prototype)
		prototype->never_returns = never_returns(source->binary, symbol);
	return prototype;
}

const struct prototype *btf_source_prototype_at(void *self, uint64_t entry)
{
	struct btf_source *source = btf_source_indexed(self);
	bool added;
	__auto_type memo = key_table_add(&source->prototypes, &added, entry);

	if (added)
		memo->prototype = read_definition(source, entry);
	return memo->prototype;
}

const struct prototype *btf_source_prototype_named(void *self, const char *symbol)
{
	struct btf_source *source = btf_source_indexed(self);

	if (!name_index_find(&source->function_symbols, symbol))
		return prototype_of(source, symbol, true);
	each_named(link, &source->function_symbols, symbol) {
		const struct symbol *defined = symbol_of(source, link);

		if (defined->binding != STB_LOCAL && !strcmp(defined->name, symbol))
			return btf_source_prototype_at(source, defined->start);
	}
	return NULL;
}
