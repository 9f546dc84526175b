/*
 * Identical code folding: a linker or a compiler keeps one copy of functions whose code is the
 * same, whatever their types. The symbols of the others then lead to that copy. Their DIEs point to
 * it (gold) or to address 0 (lld, mold), have no address (gcc), or are gone (LLVM's mergefunc).
 * mold 2 drops their symbols, and then only their line tables still lead to the copy.
 */
#include "common/base/text.h"
#include "common/binary/elf_symbols.h"
#include "report/debuginfo/dwarf/dwarf_state.h"

enum {
	LONGEST_THUNK = 16
};

/* gcc leaves a jump with no DIE, where the two functions must have different addresses. Else 0. */
static uint64_t thunk_target(const struct binary *binary, const struct symbol *symbol)
{
	struct instruction jump = { 0 };
	uint64_t at = symbol->start;

	while (symbol->end - symbol->start <= LONGEST_THUNK && at < symbol->end &&
	       binary_decode(binary, at, &jump) && !jump.access && !jump.written) {
		if (jump.flow == FLOW_JUMP)
			return jump.immediate;
		at = jump.flow == FLOW_NEXT ? instruction_end(&jump) : symbol->end;
	}
	return 0;
}

static bool is_by_mold(const struct elf_file *file)
{
	struct cursor comments = elf_file_section_bytes(file, ".comment", NULL);

	while (cursor_left(&comments) && !comments.failed)
		if (text_starts_with(cursor_string(&comments), "mold "))
			return true;
	return false;
}

static void read_sequences(struct dwarf_source *info)
{
	AUTO_VECTOR range_vector ranges = { 0 };

	for (size_t i = 0; i < info->listed_units; i++, ranges.count = 0) {
		struct unit *unit = &info->units.at[i];

		/* Other kinds borrow the line table of one of these. */
		if (unit->kind == DW_UT_compile || unit->kind == DW_UT_skeleton)
			line_table_list_sequences(line_table_of(info, unit), &ranges);
		vector_each(range, &ranges)
			vector_push(&info->folding.sequences,
				    { range->start, range->end, unit->root });
	}
}

static void read_symbols(struct dwarf_source *info)
{
	const struct elf_file *file = info->binary->debug_file ?: info->binary->file;
	struct folding *folding = &info->folding;

	folding->symbols_are_read = true;
	if (!file)
		return;
	folding->is_by_gold = elf_file_is_by_gold(file);
	if (is_by_mold(file))
		read_sequences(info);
	elf_symbols_read(file, ".symtab", SYMBOLS_OF_CODE, &folding->symbols);
	for (uint32_t i = 0; i < folding->symbols.symbols.count; i++) {
		const struct symbol *symbol = &folding->symbols.symbols.at[i];
		uint64_t target = thunk_target(info->binary, symbol);

		vector_push(&folding->by_code, { symbol->start, i });
		if (target && target != symbol->start)
			vector_push(&folding->by_code, { target, i });
	}
	AUTO_FREE struct keyed_index *spare =
		must_realloc(NULL, folding->by_code.count, sizeof(*spare));

	if (folding->by_code.count)
		radix_sort(folding->by_code.at, spare, folding->by_code.count);
}

typedef VECTOR(const struct symbol *) alias_vector;

static void find_aliases(struct dwarf_source *info, uint64_t entry, alias_vector *aliases)
{
	const struct folding *folding = &info->folding;
	Dwarf_Die described;

	for (size_t i = vector_partition_point(it, &folding->by_code, it->key < entry);
	     i < folding->by_code.count && folding->by_code.at[i].key == entry; i++) {
		const struct symbol *symbol =
			&folding->symbols.symbols.at[folding->by_code.at[i].index];

		if (symbol->start == entry || !index_find_function(info, symbol->start, &described))
			vector_push(aliases, symbol);
	}
}

/* Those whose symbol is `symbol`, but for a suffix such as .isra.0 on either. */
static void find_definitions(struct dwarf_source *info, const char *symbol, die_vector *found)
{
	AUTO_VECTOR die_vector dies = { 0 };

	directory_find(info, NAME_OF_PROTOTYPE, symbol, strcspn(symbol, "."), &dies);
	directory_find(info, NAME_OF_FUNCTION, symbol, strcspn(symbol, "."), &dies);
	/* Each of these has one origin, and is filed under no name. So none comes twice. */
	for (size_t i = 0; i < dies.count; i++) {
		Dwarf_Die die = dies.at[i];

		directory_find(info, NAME_OF_INSTANCE, &die.addr, sizeof(die.addr), &dies);
		if (!die_own_flag(&die, DW_AT_declaration))
			vector_push(found, die);
	}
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

enum likeness {
	NOT_DESCRIBED,
	SAME_TYPES,
	OTHER_TYPES,
};

static enum likeness compare_with(struct dwarf_source *info, Dwarf_Die *function,
				  const struct symbol *alias, uint64_t entry)
{
	AUTO_VECTOR die_vector twins = { 0 };
	enum likeness likeness = NOT_DESCRIBED;

	find_definitions(info, alias->name, &twins);
	vector_each(twin, &twins) {
		if (!may_describe(twin, alias, entry))
			continue;
		if (hash_types(info, twin, 0, 0) != hash_types(info, function, 0, 0))
			return OTHER_TYPES;
		likeness = SAME_TYPES;
	}
	return likeness;
}

/* gold drops the symbol of a static function that it folds, but leaves its DIE at the code. */
static void find_twins(struct dwarf_source *info, Dwarf_Die *function, uint64_t entry,
		       die_vector *twins)
{
	for (uint32_t at = located_dies_find(&info->unit_ranges, entry);
	     info->folding.is_by_gold && at != NO_ID && info->unit_ranges.at[at].start == entry;
	     at--)
		index_read_functions(info, info->unit_ranges.at[at].die.cu);
	for (uint32_t at = located_dies_find(&info->functions, entry);
	     at != NO_ID && info->functions.at[at].start == entry; at--) {
		Dwarf_Die twin = info->functions.at[at].die;

		/* Each unit that uses an inline function of C++ has a copy of it. */
		if (twin.addr != function->addr &&
		    (twin.cu == function->cu || info->folding.is_by_gold) &&
		    !(die_flag(&twin, DW_AT_external) &&
		      symbols_name_one_function(die_symbol(&twin) ?: "",
						die_symbol(function) ?: "")))
			vector_push(twins, twin);
	}
}

static bool has_unlike_die(struct dwarf_source *info, Dwarf_Die *function, uint64_t entry)
{
	AUTO_VECTOR die_vector twins = { 0 };

	find_twins(info, function, entry, &twins);
	vector_each(twin, &twins)
		if (hash_types(info, twin, 0, 0) != hash_types(info, function, 0, 0))
			return true;
	return false;
}

static bool has_unlike_alias(struct dwarf_source *info, Dwarf_Die *function, uint64_t entry)
{
	AUTO_VECTOR alias_vector aliases = { 0 };
	const char *own = die_symbol(function) ?: "";
	size_t namesakes = 0;

	find_aliases(info, entry, &aliases);
	for (size_t i = 0; i < aliases.count && aliases.count > 1; i++) {
		const struct symbol *alias = aliases.at[i];

		/* g++ gives no mangled name to the DIE of a function with internal linkage. */
		if (!symbol_is_mangled(own) && symbol_is_mangled(alias->name))
			own = alias->name;
		/* Two files may each have a static function of this name. */
		if (symbols_name_one_function(own, alias->name) &&
		    (strcmp(own, alias->name) || !namesakes++))
			continue;
		enum likeness likeness = compare_with(info, function, alias, entry);

		/* A plain name with no DIE is only another name, as C libraries have many of. */
		if (likeness == OTHER_TYPES ||
		    (likeness == NOT_DESCRIBED && symbol_is_mangled(alias->name)))
			return true;
	}
	return false;
}

/* Whether the unit has dropped functions of that one's size, and all have its types. */
static bool dropped_only_like(struct dwarf_source *info, Dwarf_CU *unit, Dwarf_Die *function)
{
	AUTO_VECTOR die_vector dropped = { 0 };
	uint64_t size = die_own_number(function, DW_AT_high_pc, 0);
	bool found = false;

	index_list_dropped(info, unit, &dropped);
	vector_each(twin, &dropped) {
		if (die_own_number(twin, DW_AT_high_pc, 0) != size)
			continue;
		if (hash_types(info, twin, 0, 0) != hash_types(info, function, 0, 0))
			return false;
		found = true;
	}
	return found;
}

/* One sequence of lines at `entry` is the function's own. Any other is a folded function's. */
static bool has_unlike_lines(struct dwarf_source *info, Dwarf_Die *function, uint64_t entry)
{
	struct located_dies *sequences = &info->folding.sequences;
	const struct located_die *last = located_dies_covering(sequences, entry);
	size_t own = 0;

	if (!last || last == sequences->at || last[-1].start != last->start)
		return false;
	for (size_t i = last - sequences->at + 1; i-- && sequences->at[i].start == last->start;) {
		Dwarf_CU *unit = sequences->at[i].die.cu;

		if ((unit != function->cu || own++) && !dropped_only_like(info, unit, function))
			return true;
	}
	return false;
}

bool function_is_folded(struct dwarf_source *info, Dwarf_Die *function, uint64_t entry)
{
	if (!info->folding.symbols_are_read)
		read_symbols(info);
	return has_unlike_die(info, function, entry) || has_unlike_alias(info, function, entry) ||
	       has_unlike_lines(info, function, entry);
}

/* A plain name with no DIE is only another name, as C libraries have many of. */
static bool is_own_function(struct dwarf_source *info, const struct symbol *alias, uint64_t entry)
{
	AUTO_VECTOR die_vector twins = { 0 };

	if (symbol_is_mangled(alias->name))
		return true;
	find_definitions(info, alias->name, &twins);
	vector_each(twin, &twins)
		if (may_describe(twin, alias, entry))
			return true;
	return false;
}

/* g++ gives no mangled name to the DIE of a function with internal linkage. */
static bool may_be_symbol_of(Dwarf_Die *function, const char *symbol)
{
	const char *own = die_symbol(function) ?: "";

	if (symbol_is_mangled(own) || !symbol_is_mangled(symbol))
		return symbols_name_one_function(symbol, own);
	AUTO_FREE char *identifier =
		must_format("%zu%.*s", strcspn(own, "<"), (int)strcspn(own, "<"), own);

	return strstr(symbol, identifier);
}

static bool has_other_die(struct dwarf_source *info, Dwarf_Die *function, uint64_t entry)
{
	AUTO_VECTOR die_vector twins = { 0 };

	find_twins(info, function, entry, &twins);
	vector_each(twin, &twins)
		if (!symbols_name_one_function(die_symbol(twin) ?: "", die_symbol(function) ?: ""))
			return true;
	return false;
}

/* Two files may each have a static function of one name. */
static bool are_variants(const struct symbol *a, const struct symbol *b)
{
	return symbols_name_one_function(a->name, b->name) && strcmp(a->name, b->name);
}

static bool has_several_functions(struct dwarf_source *info, Dwarf_Die *function,
				  const alias_vector *aliases, uint64_t entry)
{
	const struct symbol *first = NULL;

	for (size_t i = 0; i < aliases->count && aliases->count > 1; i++) {
		const struct symbol *alias = aliases->at[i];

		if (alias->start != entry || (first && are_variants(first, alias)) ||
		    !(may_be_symbol_of(function, alias->name) ||
		      is_own_function(info, alias, entry)))
			continue;
		if (first)
			return true;
		first = alias;
	}
	return false;
}

const char *dwarf_source_shared_name(void *self, uint64_t entry)
{
	struct dwarf_source *info = self;
	AUTO_VECTOR alias_vector aliases = { 0 };
	const char *own = NULL;
	Dwarf_Die function;

	if (!index_find_function(info, entry, &function))
		return NULL;
	if (!info->folding.symbols_are_read)
		read_symbols(info);
	find_aliases(info, entry, &aliases);
	if (!has_other_die(info, &function, entry) &&
	    !has_several_functions(info, &function, &aliases, entry))
		return NULL;
	/* A symbol is spelled like the other functions' names, so it is better, if it is certain.
	 */
	vector_each(alias, &aliases) {
		if ((*alias)->start != entry || !may_be_symbol_of(&function, (*alias)->name))
			continue;
		if (own && !symbols_name_one_function(own, (*alias)->name))
			return function_symbol(info, &function);
		own = (*alias)->name;
	}
	return own ?: function_symbol(info, &function);
}
