/* Collects the variables that have a fixed address, or a value in its place. */
#include "report/debuginfo/dwarf/dwarf_state.h"

static bool is_table(uint16_t form)
{
	return form == DW_FORM_block || form == DW_FORM_block1 || form == DW_FORM_block2 ||
	       form == DW_FORM_block4 || form == DW_FORM_string || form == DW_FORM_strp ||
	       form == DW_FORM_GNU_strp_alt || form == DW_FORM_strp_sup || form == DW_FORM_strx ||
	       form == DW_FORM_GNU_str_index;
}

void statics_add(struct statics *statics, Dwarf_CU *unit, struct form_sizes sizes,
		 const struct outline_die *variable)
{
	Dwarf_Attribute location = outline_attribute(unit, variable, OUTLINE_LOCATION);
	uint64_t address;
	bool is_thread_local;

	if (location_static(&location, sizes, &address, &is_thread_local) &&
	    (address || is_thread_local))
		vector_push(is_thread_local ? &statics->thread_locals : &statics->globals,
			    { address, 0, die_in(unit, variable->start) });
	else if (is_table(variable->forms[OUTLINE_CONSTANT]))
		vector_push(&statics->constants, die_in(unit, variable->start));
}

void statics_move(struct statics *to, struct statics *from)
{
	vector_each(global, &from->globals)
		vector_push(&to->globals, *global);
	vector_each(local, &from->thread_locals)
		vector_push(&to->thread_locals, *local);
	vector_each(constant, &from->constants)
		vector_push(&to->constants, *constant);
	statics_free(from);
}

void statics_free(struct statics *statics)
{
	vector_free(&statics->globals);
	vector_free(&statics->thread_locals);
	vector_free(&statics->constants);
}
