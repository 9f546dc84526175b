/* Works out what a function's argument and result registers point to. */
#include "common/base/text.h"
#include "report/debuginfo/dwarf/dwarf_state.h"
#include "report/debuginfo/types/convention.h"
#include "report/debuginfo/types/layout.h"

static struct type *pointee_at(struct type *holder, uint32_t offset)
{
	struct loaded_pointer pointer = layout_pointer_at((struct spot){ holder, offset, false });

	return pointer.past_end ? NULL : pointer.pointee;
}

/* Stops at the first struct passed by value: in C++, more than its layout decides how it travels.
 */
static void assign_registers(struct dwarf_source *info, Dwarf_Die *function,
			     struct prototype *prototype)
{
	Dwarf_Die original = die_original(function);
	struct type *result = type_of(info, function);
	struct assignment taken = { .convention = binary_arch(info->binary)->convention,
				    .prototype = prototype };
	bool is_void = result->kind == TYPE_OPAQUE && !strcmp(result->name, "void");

	if ((type_is_aggregate(result) && result->size <= LARGEST_IN_REGISTERS) ||
	    (!is_void && !convention_assign_result(&taken, result)))
		return;
	each_child(parameter, &original) {
		int tag = dwarf_tag(&parameter);

		if (tag == DW_TAG_GNU_formal_parameter_pack)
			return;
		if (tag != DW_TAG_formal_parameter)
			continue;
		struct type *type = type_of(info, &parameter);

		if (type_is_aggregate(type) || !convention_assign_argument(&taken, type))
			return;
	}
}

static struct prototype *new_prototype(struct dwarf_source *info, Dwarf_Die *function)
{
	struct prototype *prototype = ARENA_NEW(&info->arena, struct prototype);

	struct type *result = type_of(info, function);

	/* A small C++ class may come back through memory all the same; a Rust struct does not. */
	if (result->kind == TYPE_POINTER ||
	    (result->size == 8 && die_language(function)->has_own_convention)) {
		struct loaded_pointer pointer = layout_pointer_at((struct spot){ .type = result });

		prototype->result = pointer.pointee;
		prototype->result_is_past_end = pointer.past_end;
	}
	prototype->never_returns = die_flag(function, DW_AT_noreturn);
	return prototype;
}

const struct prototype *prototype_by_convention(struct dwarf_source *info, Dwarf_Die *function)
{
	struct prototype *prototype = new_prototype(info, function);

	if (!die_language(function)->has_own_convention)
		assign_registers(info, function, prototype);
	return prototype;
}

/* Compilers change how a function is called when they can see all its callers. */
static bool keeps_convention(struct dwarf_source *info, Dwarf_Die *function, uint64_t entry,
			     const struct function_info *parameters)
{
	const struct symbol *symbol = binary_function_at(info->binary, entry);
	Dwarf_Attribute producer;
	Dwarf_Die unit;
	bool unoptimised = parameters->placements.count;

	if (die_language(function)->has_own_convention ||
	    die_number(function, DW_AT_calling_convention, DW_CC_normal) != DW_CC_normal)
		return false;
	/* gcc gives such a function a suffix, as in .isra.0. */
	if (!symbol || !*symbol->name ||
	    (strchr(symbol->name, '.') && !strstr(symbol->name, ".lto_priv")) ||
	    strstr(symbol->name, ".isra") || strstr(symbol->name, ".constprop") ||
	    strstr(symbol->name, ".part"))
		return false;
	vector_each(placement, &parameters->placements)
		unoptimised &= placement->in_memory && placement->time == ANCHOR_IN_BODY;
	return unoptimised || symbol->binding != STB_LOCAL ||
	       text_starts_with(
		       dwarf_formstring(die_attribute(dwarf_diecu(function, &unit, NULL, NULL),
						      DW_AT_producer, &producer))
			       ?: "",
		       "GNU");
}

static struct prototype *read_definition(struct dwarf_source *info, Dwarf_Die *function,
					 uint64_t entry)
{
	struct prototype *prototype = new_prototype(info, function);
	const struct symbol *symbol = binary_function_at(info->binary, entry);
	struct function_info parameters = { 0 };
	const struct arch *arch = binary_arch(info->binary);
	struct location_reading reading = { .arch = arch, .function = &parameters };
	bool is_go = die_language(function) == &language_go;

	if (function_is_folded(info, function, entry)) {
		*prototype = (struct prototype){ .never_returns = prototype->never_returns };
		return prototype;
	}
	dwarf_source_need_locations(info);
	locations_read_frame_base(function, &reading);
	each_child(parameter, function)
		if (dwarf_tag(&parameter) == DW_TAG_formal_parameter &&
		    !(is_go && die_flag(&parameter, DW_AT_variable_parameter)))
			locations_read_at(&reading, &parameter,
					  (struct placement){ .type = type_of(info, &parameter) },
					  entry);
	if (keeps_convention(info, function, entry, &parameters))
		assign_registers(info, function, prototype);
	if (symbol && strstr(symbol->name, ".isra"))
		prototype->result = NULL;
	/* Where the parameters are said to be at the entry point is true whatever the convention.
	 */
	vector_each(at, &parameters.placements) {
		if (!is_register(at->anchor) || at->addend || at->scale ||
		    !(arch_convention(arch, is_go)->on_entry & BIT(at->anchor)))
			continue;
		if (!at->in_memory)
			prototype->arguments[at->anchor] = pointee_at(at->type, at->piece_offset);
		else if (type_is_aggregate(at->type) && at->piece_size == at->type->size)
			prototype->arguments[at->anchor] = at->type;
	}
	if (is_go && symbol)
		go_complete_prototype(info, function, symbol->name, prototype);
	vector_free(&parameters.placements);
	return prototype;
}

static struct type *library_type_named(struct dwarf_source *info, const char *name)
{
	const char *own_name = strrchr(name, ':') + 1;
	AUTO_VECTOR die_vector namesakes = { 0 };

	directory_find(info, NAME_OF_TYPE, own_name, strlen(own_name), &namesakes);
	vector_each(namesake, &namesakes) {
		struct type *type = type_if_sized(type_from_die(info, namesake));

		if (type && !strcmp(type->name, name))
			return type;
	}
	return NULL;
}

static const struct prototype *undeclared_prototype(struct dwarf_source *info, const char *symbol)
{
	const struct undeclared_routine *routine = language_undeclared_routine(symbol);
	struct type *type = routine ? library_type_named(info, routine->type) : NULL;

	if (!type)
		return NULL;
	const struct register_list *registers = &binary_arch(info->binary)->convention->arguments;
	struct prototype *prototype = ARENA_NEW(&info->arena, struct prototype);

	for (int i = 0; i < registers->count; i++)
		if (routine->pointers & BIT(i))
			prototype->arguments[registers->at[i]] = type;
	return prototype;
}

const struct prototype *dwarf_source_prototype_at(void *self, uint64_t entry)
{
	struct dwarf_source *info = self;
	__auto_type known = key_table_find(&info->definitions, entry);
	Dwarf_Die function;
	uint64_t actual;

	if (known)
		return known->prototype;
	bool is_entry = dwarf_source_function_entry(info, entry, &actual) && actual == entry &&
			index_find_function(info, entry, &function);
	const struct symbol *symbol = binary_function_at(info->binary, entry);
	/* LTO makes a library's function local, and may then change how it is called. */
	bool is_exported = symbol && symbol->start == entry && symbol->binding != STB_LOCAL;
	const struct prototype *prototype =
		is_exported ? undeclared_prototype(info, symbol->name) : NULL;

	if (!prototype && is_entry)
		prototype = read_definition(info, &function, entry);
	return key_table_get(&info->definitions, entry)->prototype = prototype;
}

/* NULL if none of them is the external function of that name. */
static Dwarf_Die *choose_namesake(const die_vector *namesakes, const char *symbol)
{
	vector_each(namesake, namesakes)
		if (die_own_flag(namesake, DW_AT_external) &&
		    !strcmp(die_symbol(namesake) ?: "", symbol))
			return namesake;
	return NULL;
}

const struct prototype *dwarf_source_prototype_named(void *self, const char *symbol)
{
	AUTO_VECTOR die_vector namesakes = { 0 };

	directory_find(self, NAME_OF_PROTOTYPE, symbol, strlen(symbol), &namesakes);
	directory_find(self, NAME_OF_FUNCTION, symbol, strlen(symbol), &namesakes);
	Dwarf_Die *function = choose_namesake(&namesakes, symbol);

	return function ? type_prototype(type_from_die(self, function))
			: undeclared_prototype(self, symbol);
}

const struct prototype *dwarf_source_prototype_declared(void *self, uint64_t caller,
							const char *symbol)
{
	struct unit *unit = units_find(self, caller);
	AUTO_VECTOR die_vector namesakes = { 0 };

	if (unit)
		directory_find_in_unit(self, unit, NAME_OF_PROTOTYPE, symbol, &namesakes);
	Dwarf_Die *function = choose_namesake(&namesakes, symbol);

	return function ? type_prototype(type_from_die(self, function))
			: dwarf_source_prototype_named(self, symbol);
}

static struct conversion conversion_by(struct dwarf_source *info, Dwarf_Die *function)
{
	struct type *parameter = NULL;

	each_child(child, function) {
		if (dwarf_tag(&child) != DW_TAG_formal_parameter)
			continue;
		if (parameter)
			return (struct conversion){ 0 };
		parameter = type_of(info, &child);
	}
	if (!parameter || parameter->kind != TYPE_POINTER ||
	    type_of(info, function)->kind != TYPE_POINTER)
		return (struct conversion){ 0 };
	return (struct conversion){ type_pointee(parameter),
				    type_pointee(type_of(info, function)) };
}

static void append_conversions(struct dwarf_source *info, Dwarf_CU *unit,
			       conversion_vector *conversions)
{
	AUTO_VECTOR die_vector helpers = { 0 };

	index_take_inline_functions(info, unit, &helpers);
	vector_each(helper, &helpers) {
		struct conversion found = conversion_by(info, helper);
		struct unit *known = units_get(info, unit);

		if (found.to)
			vector_push(&known->conversions, found);
	}
	const struct unit *known = units_get(info, unit);

	vector_each(conversion, &known->conversions)
		vector_push(conversions, *conversion);
}

void dwarf_source_list_conversions(void *self, uint64_t address, conversion_vector *conversions)
{
	struct dwarf_source *info = self;
	Dwarf_Die function;

	if (!index_find_function(info, address, &function))
		return;
	function = die_original(&function);
	append_conversions(info, function.cu, conversions);
	/* dwz moves what several units have to a partial unit. */
	for (size_t i = 0; i < info->listed_units; i++)
		if (info->units.at[i].key != function.cu && info->units.at[i].kind == DW_UT_partial)
			append_conversions(info, info->units.at[i].key, conversions);
}
