/* Writes the C declarations that can't be made by putting a name after a type's. */
#include "common/base/buffer.h"
#include "report/debug/dwarf/dwarf_state.h"

enum {
	DEEPEST = 16,
	LONGEST = 4096,
};

static char *declare(struct dwarf_source *info, Dwarf_Die *owner, const char *inner,
		     unsigned depth);

static void append_parameters(struct dwarf_source *info, Dwarf_Die *function, unsigned depth,
			      byte_buffer *out)
{
	const char *separator = "";

	buffer_printf(out, "(");
	each_child(child, function) {
		if (die_own_flag(&child, DW_AT_artificial))
			continue;
		bool is_parameter = dwarf_tag(&child) == DW_TAG_formal_parameter;
		AUTO_FREE char *parameter = is_parameter && out->count < LONGEST
						    ? declare(info, &child, "", 2 * depth + 1)
						    : NULL;

		if (parameter || *separator)
			buffer_printf(out, "%s%s", separator, parameter ?: "...");
		separator = parameter ? ", " : separator;
	}
	buffer_printf(out, "%s)",
		      !*separator && die_own_flag(function, DW_AT_prototyped) ? "void" : "");
}

/* `inner` is what has been declared so far, of the type that `owner` has. */
static char *declare(struct dwarf_source *info, Dwarf_Die *owner, const char *inner, unsigned depth)
{
	AUTO_VECTOR byte_buffer outer = { 0 };
	Dwarf_Die type, class;
	int tag = depth < DEEPEST && die_follow(owner, DW_AT_type, &type) ? dwarf_tag(&type) : 0;
	const char *space = *inner ? " " : "";

	switch (tag) {
	case DW_TAG_pointer_type:
	case DW_TAG_reference_type:
		buffer_printf(&outer, "%c%s", tag == DW_TAG_pointer_type ? '*' : '&', inner);
		break;
	case DW_TAG_rvalue_reference_type:
		buffer_printf(&outer, "&&%s", inner);
		break;
	case DW_TAG_ptr_to_member_type:
		buffer_printf(&outer, "%s::*%s",
			      die_follow(&type, DW_AT_containing_type, &class)
				      ? type_qualified_name(info, &class)
				      : "?",
			      inner);
		break;
	case DW_TAG_restrict_type:
		buffer_printf(&outer, "__restrict%s%s", space, inner);
		break;
	case DW_TAG_const_type:
	case DW_TAG_volatile_type:
		buffer_printf(&outer, "%s%s%s", tag == DW_TAG_const_type ? "const" : "volatile",
			      space, inner);
		break;
	case DW_TAG_array_type:
	case DW_TAG_subroutine_type:
		buffer_printf(&outer,
			      *inner == '*' || *inner == '&' || strstr(inner, "::*") ? "(%s)"
										     : "%s",
			      inner);
		if (tag == DW_TAG_array_type)
			array_append_bounds(&type, &outer);
		else
			append_parameters(info, &type, depth, &outer);
		break;
	default:
		return must_format("%s%s%s", type_spelling_of(info, owner), space, inner);
	}
	return declare(info, &type, buffer_string(&outer), depth + 1);
}

const char *member_declaration(struct dwarf_source *info, Dwarf_Die *member, const char *spelling)
{
	bool is_plain =
		!strstr(spelling, "()") && !strstr(spelling, "]*") && !strstr(spelling, "]&");
	AUTO_FREE char *text =
		is_plain ? NULL : declare(info, member, dwarf_diename(member) ?: "", 0);

	return text ? string_table_intern(&info->strings, text) : "";
}
