/* Finds variables: those of a function, and those with a fixed address. */
#include "common/binary/elf_symbols.h"
#include "report/debuginfo/dwarf/dwarf_state.h"
#include "report/debuginfo/types/layout.h"

struct scope_walk {
	struct dwarf_source *info;
	struct location_reading reading;
	Dwarf_Die function; /* the innermost, which may be inlined */
	unsigned inline_depth;
};

static void read_variable(struct scope_walk *walk, Dwarf_Die *variable, const range_vector *code)
{
	struct placement common = { .type = type_of(walk->info, variable),
				    .inline_depth = MIN(walk->inline_depth, UINT8_MAX) };

	if (walk->inline_depth <= UINT8_MAX && dwarf_tag(variable) == DW_TAG_variable &&
	    (type_is_aggregate(common.type) || common.type->kind == TYPE_ARRAY ||
	     walk->reading.function->is_go)) {
		common.function_line = die_number(&walk->function, DW_AT_decl_line, UINT32_MAX);
		common.declared_line = die_number(variable, DW_AT_decl_line, 0);
		common.declared_column = die_number(variable, DW_AT_decl_column, 0);
	}
	locations_read(&walk->reading, variable, common, code);
}

static void read_scope(struct scope_walk walk, Dwarf_Die *scope, const range_vector *outer,
		       int depth)
{
	AUTO_VECTOR range_vector own = { 0 };
	bool is_inlined = dwarf_tag(scope) == DW_TAG_inlined_subroutine;

	die_ranges(scope, &own);
	const range_vector *code = own.count || is_inlined ? &own : outer;

	if (is_inlined || !depth)
		walk.function = *scope;
	walk.inline_depth += is_inlined;
	each_child(child, scope) {
		int tag = dwarf_tag(&child);

		if ((tag == DW_TAG_variable || tag == DW_TAG_formal_parameter) &&
		    dwarf_hasattr(&child, DW_AT_location))
			read_variable(&walk, &child, code);
		else if (depth < MAX_NESTING &&
			 (tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine ||
			  tag == DW_TAG_GNU_formal_parameter_pack))
			read_scope(walk, &child, code, depth + 1);
	}
}

bool dwarf_source_function_entry(void *self, uint64_t address, uint64_t *entry)
{
	Dwarf_Addr base, end;
	Dwarf_Die function;

	/* Compilers list the hot part, which has the entry point, first. */
	return index_find_function(self, address, &function) &&
	       dwarf_ranges(&function, 0, &base, entry, &end) > 0;
}

void dwarf_source_read_function(void *self, uint64_t address, struct function_info *function)
{
	struct dwarf_source *info = self;
	struct scope_walk walk = {
		.info = info, .reading = { .arch = binary_arch(info->binary), .function = function }
	};
	Dwarf_Die die;

	if (!index_find_function(info, address, &die))
		return;
	die_ranges(&die, &function->ranges);
	function->is_go = die_language(&die) == &language_go;
	function->is_folded = function->ranges.count &&
			      function_is_folded(info, &die, function->ranges.at->start);
	if (function->is_folded)
		return;
	dwarf_source_need_locations(info);
	locations_read_frame_base(&die, &walk.reading);
	read_scope(walk, &die, &function->ranges, 0);
}

static struct static_variable variable_covering(struct dwarf_source *info,
						struct located_dies *variables, uint64_t address)
{
	uint32_t at = located_dies_find(variables, address);

	if (at == NO_ID)
		return (struct static_variable){ 0 };
	struct located_die found = variables->at[at];
	struct type *type = type_of(info, &found.die);

	return (struct static_variable){ address - found.start < type->size ? type : NULL,
					 found.start, die_name(&found.die) ?: "" };
}

/* g++ gives a const table its value and no address. Its symbol has its name and its size. */
static struct static_variable constant_covering(struct dwarf_source *info, uint64_t address)
{
	const struct symbol *symbol = symbol_table_find(binary_objects(info->binary), address);
	const die_vector *constants = &directory_statics(info)->constants;
	struct static_variable found = { 0 };

	for (size_t i = 0; symbol && i < constants->count; i++) {
		Dwarf_Die constant = constants->at[i];
		const char *name = dwarf_diename(&constant);

		if (!name || !strstr(symbol->name, name))
			continue;
		struct type *type = type_of(info, &constant);

		if (type->size != symbol->end - symbol->start)
			continue;
		if (found.type && !type_same(found.type, type))
			return (struct static_variable){ 0 };
		found = (struct static_variable){ type, symbol->start, name };
	}
	return found;
}

struct static_variable dwarf_source_global_at(void *self, uint64_t address)
{
	struct dwarf_source *info = self;
	struct static_variable found =
		variable_covering(info, &directory_statics(info)->globals, address);

	if (!found.type)
		found = constant_covering(info, address);
	if (found.type)
		return found;
	/* A library's variable that the linker copied here is only declared. */
	const relocation_vector *all = binary_relocations(info->binary);
	size_t after = vector_partition_point(relocation, all, relocation->address <= address);

	if (!after || all->at[after - 1].kind != RELOCATION_COPY)
		return found;
	found = (struct static_variable){ dwarf_source_global_named(info,
								    all->at[after - 1].symbol),
					  all->at[after - 1].address, all->at[after - 1].symbol };
	return found.type && address - found.start < found.type->size
		       ? found
		       : (struct static_variable){ 0 };
}

struct static_variable dwarf_source_global_used(void *self, uint64_t user, uint64_t address)
{
	struct dwarf_source *info = self;
	const struct symbol_table *objects = binary_objects(info->binary);
	const struct unit *unit = units_find(info, user);
	struct static_variable found = { 0 };

	if (unit)
		found = variable_covering(info, &index_statics(info, unit->key)->globals, address);
	/* What has no symbol, such as a string or a jump table, is no other unit's variable. */
	if (found.type || (objects->symbols.count && !symbol_table_find(objects, address)))
		return found;
	return dwarf_source_global_at(info, address);
}

static bool is_first_thread_local(struct dwarf_source *info, Dwarf_Die *variable)
{
	const struct elf_file *file = info->binary->debug_file ?: info->binary->file;
	GElf_Sym symbol;

	return file && die_symbol(variable) &&
	       elf_symbol_find(file, die_symbol(variable), &symbol) &&
	       GELF_ST_TYPE(symbol.st_info) == STT_TLS && !symbol.st_value;
}

static bool have_one_type(struct dwarf_source *info, struct located_die *variables, size_t count)
{
	for (size_t i = 1; i < count; i++)
		if (!type_same(type_of(info, &variables->die), type_of(info, &variables[i].die)))
			return false;
	return true;
}

/* Compilers for arm64 give thread-locals no location, but the symbol table has their offsets. */
static void place_by_symbols(struct dwarf_source *info, struct located_dies *all)
{
	const struct elf_file *file = info->binary->debug_file ?: info->binary->file;
	struct symbol_data data = elf_symbols_named(file, ".symtab");
	GElf_Sym symbol;

	for (int i = 1; gelf_getsym(data.symbols, i, &symbol); i++) {
		const char *name = elf_symbol_name(data, &symbol);
		AUTO_VECTOR die_vector namesakes = { 0 };

		if (GELF_ST_TYPE(symbol.st_info) == STT_TLS && symbol.st_size)
			directory_find(info, NAME_OF_UNPLACED, name, strlen(name), &namesakes);
		bool is_clear =
			namesakes.count && type_of(info, namesakes.at)->size == symbol.st_size;

		vector_each(other, &namesakes)
			is_clear &= type_same(type_of(info, other), type_of(info, namesakes.at));
		if (is_clear)
			vector_push(all, { symbol.st_value, 0, *namesakes.at });
	}
}

/* Linkers leave those that they discarded at offset 0, where a real one is too. */
static void sift_thread_locals(struct dwarf_source *info)
{
	struct located_dies *all = &directory_statics(info)->thread_locals;

	info->thread_locals_are_sifted = true;
	if (!all->count)
		place_by_symbols(info, all);
	size_t at_zero = (uint32_t)(located_dies_find(all, 0) + 1), kept = 0;

	if (have_one_type(info, all->at, at_zero))
		return;
	for (size_t i = 0; i < at_zero; i++)
		if (is_first_thread_local(info, &all->at[i].die))
			all->at[kept++] = all->at[i];
	kept = have_one_type(info, all->at, kept) ? kept : 0;
	memmove(all->at + kept, all->at + at_zero, (all->count - at_zero) * sizeof(*all->at));
	all->sorted_count = all->count -= at_zero - kept;
}

struct static_variable dwarf_source_thread_local_at(void *self, uint64_t offset)
{
	struct dwarf_source *info = self;

	if (!info->thread_locals_are_sifted)
		sift_thread_locals(info);
	return variable_covering(info, &directory_statics(info)->thread_locals, offset);
}

/* A definition, or else the first in the file. */
static bool is_better_witness(Dwarf_Die *a, Dwarf_Die *b)
{
	return (COMPARE(die_own_flag(a, DW_AT_declaration), die_own_flag(b, DW_AT_declaration))
			?: COMPARE(dwarf_dieoffset(a), dwarf_dieoffset(b))) < 0;
}

struct type *dwarf_source_global_named(void *self, const char *symbol)
{
	struct dwarf_source *info = self;
	AUTO_VECTOR die_vector namesakes = { 0 };
	Dwarf_Die *best = NULL;

	directory_find(info, NAME_OF_VARIABLE, symbol, strlen(symbol), &namesakes);
	vector_each(namesake, &namesakes)
		if (!best || is_better_witness(namesake, best))
			best = namesake;
	return best ? type_if_sized(type_of(info, best)) : NULL;
}
