/* Matches BTF's functions with the binary's symbols, which only their names can do. */
#include "common/base/text.h"
#include "report/debug/btf/btf_state.h"

static const struct symbol *symbol_of(const struct btf_source *source, const struct name_link *link)
{
	return &binary_functions(source->binary)->symbols.at[link->number];
}

static bool is_cold_part(const struct symbol *symbol)
{
	return strstr(symbol->name, ".cold");
}

static bool is_gcc_clone(const char *name)
{
	return strstr(name, ".isra.") || strstr(name, ".constprop.") || strstr(name, ".part.");
}

static bool comment_mentions(const struct elf_file *file, const char *word)
{
	struct cursor comment =
		file ? elf_file_section_bytes(file, ".comment", NULL) : cursor_over(NULL, 0);

	return memmem(comment.at, cursor_left(&comment), word, strlen(word));
}

void btf_index_function_symbols(struct btf_source *source)
{
	const struct symbol_table *table = binary_functions(source->binary);
	const struct elf_file *file = source->binary->file;
	bool by_gcc = comment_mentions(file, "GCC");

	vector_each(symbol, &table->symbols) {
		size_t length = strcspn(symbol->name, ".");

		if (length && !symbol->target)
			name_index_add(&source->function_symbols, symbol->name, length,
				       symbol - table->symbols.at);
		by_gcc |= is_gcc_clone(symbol->name + length) ||
			  text_ends_with(symbol->name, ".cold");
	}
	/* gcc renames a function whose parameters it changes. clang doesn't. */
	source->statics_keep_convention = by_gcc && !comment_mentions(file, "clang");
}

static bool leads_into(struct binary *binary, const struct symbol *from, const struct symbol *to)
{
	struct instruction at;

	for (uint64_t address = from->start;
	     address < from->end && binary_decode(binary, address, &at); address += at.length)
		if (at.flow != FLOW_NEXT && at.target == OPERAND_IMMEDIATE &&
		    at.immediate - to->start < to->end - to->start)
			return true;
	return false;
}

static bool is_cold_part_of(struct binary *binary, const struct symbol *part,
			    const struct symbol *parent)
{
	return !is_cold_part(parent) && text_starts_with(part->name, parent->name) &&
	       text_starts_with(part->name + strlen(parent->name), ".cold") &&
	       (leads_into(binary, parent, part) || leads_into(binary, part, parent));
}

static char *stem_of(const struct symbol *symbol)
{
	return must_strndup(symbol->name, strcspn(symbol->name, "."));
}

/* The function that has code at `address`, which may be in its cold part; or NULL. */
static const struct symbol *function_around(struct btf_source *source, uint64_t address)
{
	const struct symbol *symbol = binary_function_at(source->binary, address);

	btf_source_index(source);
	if (!symbol || !is_cold_part(symbol))
		return symbol;
	AUTO_FREE char *stem = stem_of(symbol);

	each_named(link, &source->function_symbols,
		   stem) if (is_cold_part_of(source->binary, symbol,
					     symbol_of(source, link))) return symbol_of(source,
											link);
	return symbol;
}

bool btf_source_function_entry(struct btf_source *source, uint64_t address, uint64_t *entry)
{
	const struct symbol *function = function_around(source, address);

	if (function)
		*entry = function->start;
	return function;
}

void btf_source_read_function(struct btf_source *source, uint64_t address,
			      struct function_info *function)
{
	const struct symbol *hot = function_around(source, address);

	if (!hot)
		return;
	AUTO_FREE char *stem = stem_of(hot);

	vector_push(&function->ranges, { hot->start, hot->end });
	each_named(link, &source->function_symbols, stem)
	{
		const struct symbol *part = symbol_of(source, link);

		if (is_cold_part_of(source->binary, part, hot))
			vector_push(&function->ranges, { part->start, part->end });
	}
}

/*
 * Of all the functions with one name, pahole describes the first that it meets. A clone of the
 * name may be all that is left of another function, unless this one calls it.
 */
static bool has_namesake(struct btf_source *source, const struct symbol *symbol)
{
	each_named(link, &source->function_symbols, symbol->name)
	{
		const struct symbol *other = symbol_of(source, link);

		if (other != symbol && !is_cold_part(other) &&
		    !(is_gcc_clone(other->name) && leads_into(source->binary, symbol, other)))
			return true;
	}
	return false;
}

static bool same_pointee(const struct type *a, const struct type *b)
{
	return a && b ? type_same(a, b) && !strcmp(a->name, b->name) : a == b;
}

static bool prototypes_agree(const struct prototype *a, const struct prototype *b)
{
	for (int reg = 0; reg < REGISTER_COUNT; reg++)
		if (!same_pointee(a->arguments[reg], b->arguments[reg]))
			return false;
	return same_pointee(a->result, b->result);
}

/* NULL unless all of that name agree. */
static const struct prototype *prototype_of(struct btf_source *source, const char *name)
{
	const struct prototype *found = NULL;

	/* BTF can't express C++'s or Rust's ways of passing arguments. */
	if (text_starts_with(name, "_Z") || text_starts_with(name, "_R"))
		return NULL;
	each_named(link, &source->functions, name)
	{
		const struct prototype *prototype =
			node_prototype(source, node_target(source->named_nodes.at[link->number]));

		if (!prototype || (found && !prototypes_agree(found, prototype)))
			return NULL;
		found = prototype;
	}
	return found;
}

static const struct prototype *read_definition(struct btf_source *source, uint64_t entry)
{
	const struct symbol *symbol = binary_function_at(source->binary, entry);

	if (!symbol || symbol->start != entry || symbol->target || strchr(symbol->name, '.') ||
	    (symbol->binding == STB_LOCAL && !source->statics_keep_convention) ||
	    has_namesake(source, symbol))
		return NULL;
	return prototype_of(source, symbol->name);
}

const struct prototype *btf_source_prototype_at(struct btf_source *source, uint64_t entry)
{
	bool added;
	__auto_type memo = key_table_add(&source->prototypes, &added, entry);

	btf_source_index(source);
	if (added)
		memo->prototype = read_definition(source, entry);
	return memo->prototype;
}

const struct prototype *btf_source_prototype_named(struct btf_source *source, const char *symbol)
{
	btf_source_index(source);
	if (!name_index_find(&source->function_symbols, symbol))
		return prototype_of(source, symbol);
	each_named(link, &source->function_symbols, symbol)
	{
		const struct symbol *defined = symbol_of(source, link);

		if (defined->binding != STB_LOCAL && !strcmp(defined->name, symbol))
			return btf_source_prototype_at(source, defined->start);
	}
	return NULL;
}
