/* Finds variables: those of a function, and those with a fixed address. */
#include "report/debug/dwarf/dwarf_state.h"
#include "report/types/layout.h"

struct scope_walk {
	struct dwarf_source *info;
	struct location_reading reading;
	uint32_t variables;
};

static void read_scope(struct scope_walk *walk, Dwarf_Die *scope, const range_vector *outer,
		       int depth)
{
	AUTO_VECTOR range_vector own = { 0 };

	die_ranges(scope, &own);
	const range_vector *code =
		own.count || dwarf_tag(scope) == DW_TAG_inlined_subroutine ? &own : outer;

	each_child(child, scope) {
		int tag = dwarf_tag(&child);

		if ((tag == DW_TAG_variable || tag == DW_TAG_formal_parameter) &&
		    dwarf_hasattr(&child, DW_AT_location))
			locations_read(&walk->reading, &child,
				       (struct placement){ .type = type_of(walk->info, &child),
							   .variable = walk->variables++ },
				       code);
		else if (depth < MAX_DIE_DEPTH &&
			 (tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine ||
			  tag == DW_TAG_GNU_formal_parameter_pack))
			read_scope(walk, &child, code, depth + 1);
	}
}

bool dwarf_source_function_entry(struct dwarf_source *info, uint64_t address, uint64_t *entry)
{
	Dwarf_Addr base, end;
	Dwarf_Die function;

	/* Compilers list the hot part, which has the entry point, first. */
	return index_find_function(info, address, &function) &&
	       dwarf_ranges(&function, 0, &base, entry, &end) > 0;
}

void dwarf_source_read_function(struct dwarf_source *info, uint64_t address,
				struct function_info *function)
{
	struct scope_walk walk = { .info = info, .reading.function = function };
	Dwarf_Die die;

	if (!index_find_function(info, address, &die))
		return;
	die_ranges(&die, &function->ranges);
	locations_read_frame_base(&die, &walk.reading);
	read_scope(&walk, &die, &function->ranges, 0);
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
					 found.start, dwarf_diename(&found.die) ?: "" };
}

static struct static_variable find_variable(struct dwarf_source *info,
					    struct located_dies *variables, uint64_t address)
{
	struct static_variable found = variable_covering(info, variables, address);

	return found.type || !index_all(info) ? found : variable_covering(info, variables, address);
}

struct static_variable dwarf_source_global_at(struct dwarf_source *info, uint64_t address)
{
	struct static_variable found = find_variable(info, &info->globals, address);

	if (found.type)
		return found;
	/* A library's variable that the linker copied here is only declared. */
	const relocation_vector *all = binary_relocations(info->binary);
	size_t after = vector_partition_point(relocation, all, relocation->address <= address);

	if (!after || all->at[after - 1].type != R_X86_64_COPY)
		return found;
	found = (struct static_variable){ dwarf_source_global_named(info,
								    all->at[after - 1].symbol),
					  all->at[after - 1].address, all->at[after - 1].symbol };
	return found.type && address - found.start < found.type->size
		       ? found
		       : (struct static_variable){ 0 };
}

struct static_variable dwarf_source_thread_local_at(struct dwarf_source *info, uint64_t offset)
{
	return find_variable(info, &info->thread_locals, offset);
}

struct type *dwarf_source_global_named(struct dwarf_source *info, const char *symbol)
{
	uint32_t at = index_find_name(info, NAME_OF_VARIABLE, symbol);

	if (at == NO_ID)
		return NULL;
	Dwarf_Die variable = info->named_dies.at[at].die;
	struct type *type = type_of(info, &variable);

	return type_element(type)->kind != TYPE_OPAQUE && type_element(type)->size ? type : NULL;
}
