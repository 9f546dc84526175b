/* Reads what Go's DWARF says of its run-time types and of its register convention. */
#include "common/base/text.h"
#include "common/binary/elf_symbols.h"
#include "report/debuginfo/dwarf/dwarf_state.h"
#include "report/debuginfo/types/convention.h"

/* From Go's src/cmd/internal/dwarf. */
enum {
	GO_ATTRIBUTE_RUNTIME_TYPE = 0x2904
};

static uint64_t descriptor_of(Dwarf_Die *type, uint64_t first)
{
	Dwarf_Attribute attribute;
	Dwarf_Addr address = 0;

	dwarf_formaddr(dwarf_attr(type, GO_ATTRIBUTE_RUNTIME_TYPE, &attribute), &address);
	/* In spite of its form, it is usually an offset from the first. */
	return address && address < first ? first + address : address;
}

/* The linker puts all types in one unit, which has no code. */
static void index_types(struct dwarf_source *info)
{
	const struct elf_file *file = info->binary->debug_file ?: info->binary->file;
	uint64_t first = elf_symbol_value(file, "runtime.types");

	info->go.is_indexed = true;
	vector_each(unit, &info->units) {
		if (!unit->root.addr || die_language(&unit->root) != &language_go)
			continue;
		each_child(child, &unit->root) {
			int tag = dwarf_tag(&child);

			if (tag == DW_TAG_subprogram || tag == DW_TAG_variable ||
			    tag == DW_TAG_constant)
				continue;
			const char *name = die_name(&child) ?: "";
			uint64_t address = descriptor_of(&child, first);

			name_index_add(&info->go.names, name, strlen(name), info->go.dies.count);
			if (address)
				key_table_get(&info->go.descriptors, address)->die = child;
			vector_push(&info->go.dies, child);
		}
	}
}

static struct type *type_named(struct dwarf_source *info, const char *name)
{
	if (!info->go.is_indexed)
		index_types(info);
	const struct name_link *link = name_index_find(&info->go.names, name);

	return link ? type_from_die(info, &info->go.dies.at[link->number]) : NULL;
}

struct type *dwarf_source_runtime_type(void *self, uint64_t address)
{
	struct dwarf_source *info = self;

	if (!info->go.is_indexed)
		index_types(info);
	__auto_type found = key_table_find(&info->go.descriptors, address);

	return found ? type_from_die(info, &found->die) : NULL;
}

static void append_tail(struct dwarf_source *info, Dwarf_Die *aggregate, struct type *type,
			const char *name)
{
	AUTO_VECTOR VECTOR(struct member) members = { 0 };
	struct type *byte = type_named(info, "uint8");

	if (!byte)
		return;
	struct type *bytes = type_reader_array(&info->types, die_as_node(aggregate), byte, 0);

	bytes->name = "uint8[]";
	for (size_t i = 0; i < type->member_count; i++)
		vector_push(&members, type->members[i]);
	vector_push(&members, { name, bytes->name, bytes, type->size, .declaration = "" });
	type->members = arena_copy(&info->arena, members.at, members.count * sizeof(*members.at));
	type->member_count++;
}

void go_restore_pointers(struct dwarf_source *info, Dwarf_Die *aggregate, struct type *type)
{
	for (const struct erased_pointer *row = die_language(aggregate)->erased_pointers;
	     row && row->owner; row++) {
		if (strcmp(row->owner, die_name(aggregate) ?: "") != 0)
			continue;
		if (!row->type)
			append_tail(info, aggregate, type, row->member);
		for (struct member *at = type->members; at < type->members + type->member_count;
		     at++)
			if (row->type && !strcmp(at->name, row->member))
				at->type = type_named(info, row->type) ?: at->type;
	}
}

/* Before 1.17, Go passed everything on the stack. */
static bool passes_in_registers(Dwarf_Die *function)
{
	Dwarf_Die root;

	return strstr(dwarf_formstring(dwarf_attr(dwarf_diecu(function, &root, NULL, NULL),
						  DW_AT_producer, &(Dwarf_Attribute){ 0 }))
			      ?: "",
		      "regabi");
}

static void assign_results(struct dwarf_source *info, Dwarf_Die *function,
			   const struct convention *convention, struct prototype *prototype)
{
	struct loaded_pointer results[MOST_REGISTERS] = { 0 };
	struct assignment taken = { .convention = convention };
	AUTO_VECTOR VECTOR(const char *) names = { 0 };

	each_child(child, function) {
		if (dwarf_tag(&child) != DW_TAG_formal_parameter ||
		    !die_flag(&child, DW_AT_variable_parameter))
			continue;
		const char *name = die_name(&child) ?: "";
		bool is_repeated = false;

		/* Some versions list the results of a function that defers twice. */
		vector_each(earlier, &names)
			is_repeated |= !strcmp(*earlier, name);
		vector_push(&names, name);
		if (!is_repeated)
			convention_assign_by_field(&taken, type_of(info, &child), results);
	}
	if (taken.integers)
		prototype->results = arena_copy(&info->arena, results, sizeof(results));
}

void go_complete_prototype(struct dwarf_source *info, Dwarf_Die *function, const char *symbol,
			   struct prototype *prototype)
{
	const struct go_convention *go = binary_arch(info->binary)->go_convention;
	enum routine_role role = language_routine_role(die_language(function), symbol);

	if (!go || text_ends_with(symbol, ".abi0"))
		return;
	prototype->role = role;
	prototype->never_returns = role == ROUTINE_NEVER_RETURNS;
	if (role == ROUTINE_READS_WORDS || role == ROUTINE_READS_BYTES)
		prototype->arguments[go->calls.arguments.at[0]] =
			type_named(info, role == ROUTINE_READS_WORDS ? "uintptr" : "uint8");
	if (!passes_in_registers(function))
		return;
	prototype->arguments[go->goroutine] = type_named(info, "runtime.g");
	assign_results(info, function, &go->calls, prototype);
}
