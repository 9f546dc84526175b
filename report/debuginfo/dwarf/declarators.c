/* Writes the C declarations that can't be made by putting a name after a type's. */
#include "common/base/buffer.h"
#include "report/debuginfo/dwarf/dwarf_state.h"

enum {
	DEEPEST = 16,
	LONGEST = 4096,
};

static char *declare(struct dwarf_source *info, Dwarf_Die *owner, const char *inner,
		     unsigned depth);

/* NULL for any other tag. */
static const char *qualifier_of(int tag)
{
	switch (tag) {
	case DW_TAG_const_type:
		return "const";
	case DW_TAG_volatile_type:
		return "volatile";
	case DW_TAG_restrict_type:
		return "__restrict";
	case DW_TAG_atomic_type:
		return "_Atomic";
	default:
		return NULL;
	}
}

static bool element_is_qualified(Dwarf_Die *array)
{
	Dwarf_Die type = *array;

	for (int depth = 0; depth < DEEPEST && dwarf_tag(&type) == DW_TAG_array_type; depth++)
		die_follow(&type, DW_AT_type, &type);
	return qualifier_of(dwarf_tag(&type));
}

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
	Dwarf_Die type, next;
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
			      die_follow(&type, DW_AT_containing_type, &next)
				      ? type_qualified_name(info, &next)
				      : "?",
			      inner);
		break;
	case DW_TAG_restrict_type:
	case DW_TAG_const_type:
	case DW_TAG_volatile_type:
	case DW_TAG_atomic_type:
		/* gcc repeats an element's qualifier on its array. */
		if (die_follow(&type, DW_AT_type, &next) && dwarf_tag(&next) == DW_TAG_array_type &&
		    element_is_qualified(&next))
			buffer_printf(&outer, "%s", inner);
		else
			buffer_printf(&outer, "%s%s%s", qualifier_of(tag), space, inner);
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

/* A type's name can't be trusted to have such a qualifier, or to have it in the right place. */
static bool has_qualified_pointer(Dwarf_Die *member)
{
	Dwarf_Die type = *member;
	bool is_qualified = false;

	for (int depth = 0; depth < DEEPEST && die_follow(&type, DW_AT_type, &type); depth++) {
		int tag = dwarf_tag(&type);

		if (tag == DW_TAG_restrict_type || (is_qualified && tag == DW_TAG_pointer_type))
			return true;
		is_qualified |= qualifier_of(tag) != NULL;
		if (!qualifier_of(tag) && tag != DW_TAG_pointer_type && tag != DW_TAG_array_type)
			break;
	}
	return false;
}

const char *member_declaration(struct dwarf_source *info, Dwarf_Die *member, const char *spelling)
{
	bool is_plain = !strstr(spelling, "()") && !strstr(spelling, "]*") &&
			!strstr(spelling, "]&") &&
			!(strchr(spelling, '*') && has_qualified_pointer(member));
	AUTO_FREE char *text =
		is_plain ? NULL : declare(info, member, dwarf_diename(member) ?: "", 0);

	return text ? string_table_intern(&info->strings, text) : "";
}
