/*
 * Identical code folding: a linker or a compiler keeps one copy of functions whose code is the
 * same, whatever their types. The symbols of the others then lead to that copy. Their DIEs point to
 * it (gold) or to address 0 (lld, mold), have no address (gcc), or are gone (LLVM's mergefunc).
 */
#include "common/base/text.h"
#include "common/binary/elf_symbols.h"
#include "report/debuginfo/dwarf/dwarf_state.h"

enum {
	LONGEST_THUNK = 16
};

/* gcc leaves a jump with no DIE, where the two functions must have different addresses. */
static uint64_t code_of(struct dwarf_source *info, const struct symbol *symbol)
{
	struct instruction jump = { 0 };
	Dwarf_Die function;
	uint64_t at = symbol->start;

	while (symbol->end - symbol->start <= LONGEST_THUNK && at < symbol->end &&
	       binary_decode(info->binary, at, &jump) && !jump.access && !jump.written) {
		if (jump.flow == FLOW_JUMP && !index_find_function(info, at, &function))
			return jump.immediate;
		at = jump.flow == FLOW_NEXT ? instruction_end(&jump) : symbol->end;
	}
	return symbol->start;
}

static int compare_starts(const void *left, const void *right)
{
	return COMPARE(((const struct symbol *)left)->start, ((const struct symbol *)right)->start);
}

static void read_symbols(struct dwarf_source *info)
{
	const struct elf_file *file = info->binary->debug_file ?: info->binary->file;
	struct symbol_table *table = &info->folding.symbols;

	info->folding.symbols_are_read = true;
	if (file)
		elf_symbols_read(file, ".symtab", SYMBOLS_OF_CODE, table);
	vector_each(symbol, &table->symbols)
		symbol->start = code_of(info, symbol);
	vector_sort(&table->symbols, compare_starts);
}

static const struct name_index *definitions_by_name(struct dwarf_source *info)
{
	struct folding *folding = &info->folding;

	index_all(info);
	for (; folding->named_count < info->function_dies.count; folding->named_count++) {
		const char *name = die_symbol(&info->function_dies.at[folding->named_count]) ?: "";

		name_index_add(&folding->names, name, strcspn(name, "."), folding->named_count);
	}
	return &folding->names;
}

/* The same for two functions whose variables are, or point to, the same types in the same order. */
static uint64_t hash_types(struct dwarf_source *info, Dwarf_Die *scope, uint64_t hash, int depth)
{
	each_child(child, scope) {
		int tag = dwarf_tag(&child);

		if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter) {
			struct type *type = type_of(info, &child);

			for (int i = 0; i < 4 && type->kind == TYPE_POINTER && type_pointee(type);
			     i++)
				type = type_pointee(type);
			hash = hash_mix(hash, type->identity);
		} else if (depth < MAX_NESTING && !tag_is_aggregate(tag) &&
			   tag != DW_TAG_subprogram) {
			hash = hash_types(info, &child, hash, depth + 1);
		}
	}
	return hash;
}

/* Whether the DIE may be that of `symbol`, which leads to `entry`, and not that of a namesake. */
static bool may_describe(Dwarf_Die *function, const struct symbol *symbol, uint64_t entry)
{
	AUTO_VECTOR range_vector code = { 0 };

	die_ranges(function, &code);
	if (code.count)
		return code.at->start == entry;
	/* Of a clone such as f.isra.0, only the abstract instance may be left. */
	return !die_own_number(function, DW_AT_inline, 0) || strchr(symbol->name, '.');
}

/* In C++, the variants of a constructor differ in one digit, as C1 and C2; so do a destructor's. */
static bool name_one_function(const char *a, const char *b)
{
	size_t length = strcspn(a, ".");

	if (length != strcspn(b, "."))
		return false;
	for (size_t i = 0; i < length; i++)
		if (a[i] != b[i] && (!i || !strchr("CD", a[i - 1]) || !strchr("012", a[i])))
			return false;
	return true;
}

enum likeness {
	NOT_DESCRIBED,
	SAME_TYPES,
	OTHER_TYPES,
};

static enum likeness compare_with(struct dwarf_source *info, Dwarf_Die *function,
				  const struct symbol *alias)
{
	AUTO_FREE char *stem = must_strndup(alias->name, strcspn(alias->name, "."));
	enum likeness likeness = NOT_DESCRIBED;

	each_named(link, definitions_by_name(info), stem) {
		Dwarf_Die twin = info->function_dies.at[link->number];

		if (!may_describe(&twin, alias, alias->start))
			continue;
		if (hash_types(info, &twin, 0, 0) != hash_types(info, function, 0, 0))
			return OTHER_TYPES;
		likeness = SAME_TYPES;
	}
	return likeness;
}

static bool is_mangled(const char *name)
{
	return language_of_symbol(name)->symbol_prefix;
}

/* gold drops the symbol of a static function that it folds, but leaves its DIE at the code. */
static bool has_unlike_die(struct dwarf_source *info, Dwarf_Die *function, uint64_t entry)
{
	AUTO_VECTOR VECTOR(Dwarf_Die) twins = { 0 };
	uint32_t unit = located_dies_find(&info->unit_ranges, entry);

	if (unit && unit != NO_ID && info->unit_ranges.at[unit - 1].start == entry)
		index_all(info);
	for (uint32_t at = located_dies_find(&info->functions, entry);
	     at != NO_ID && info->functions.at[at].start == entry; at--) {
		Dwarf_Die twin = info->functions.at[at].die;

		/* Each unit that uses an inline function of C++ has a copy of it. */
		if (twin.addr != function->addr &&
		    !(die_flag(&twin, DW_AT_external) &&
		      name_one_function(die_symbol(&twin) ?: "", die_symbol(function) ?: "")))
			vector_push(&twins, twin);
	}
	vector_each(twin, &twins)
		if (hash_types(info, twin, 0, 0) != hash_types(info, function, 0, 0))
			return true;
	return false;
}

/* A C library gives such a function several names by hand. Asking each DIE would read all units. */
static bool is_library_alias(const struct dwarf_source *info, const char *own, const char *alias)
{
	return !binary_is_kernel(info->binary->kind) && !is_mangled(alias) &&
	       (text_starts_with(own, "__") || text_starts_with(alias, "__"));
}

static bool has_unlike_alias(struct dwarf_source *info, Dwarf_Die *function, uint64_t entry)
{
	const struct symbol_table *table = &info->folding.symbols;
	const char *own = die_symbol(function) ?: "";
	size_t namesakes = 0;

	if (!info->folding.symbols_are_read)
		read_symbols(info);
	size_t first = vector_partition_point(symbol, &table->symbols, symbol->start < entry),
	       end = vector_partition_point(symbol, &table->symbols, symbol->start <= entry);

	for (size_t i = first; i < end && end - first > 1; i++) {
		const struct symbol *alias = &table->symbols.at[i];

		/* g++ gives no mangled name to the DIE of a function with internal linkage. */
		if (!is_mangled(own) && is_mangled(alias->name))
			own = alias->name;
		/* Two files may each have a static function of this name. */
		if (name_one_function(own, alias->name) &&
		    (strcmp(own, alias->name) || !namesakes++))
			continue;
		if (is_library_alias(info, own, alias->name))
			continue;
		enum likeness likeness = compare_with(info, function, alias);

		/* A plain name with no DIE is only another name, as C libraries have many of. */
		if (likeness == OTHER_TYPES ||
		    (likeness == NOT_DESCRIBED && is_mangled(alias->name)))
			return true;
	}
	return false;
}

bool function_is_folded(struct dwarf_source *info, Dwarf_Die *function, uint64_t entry)
{
	return has_unlike_die(info, function, entry) || has_unlike_alias(info, function, entry);
}
