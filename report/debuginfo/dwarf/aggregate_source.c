/* Tells whether the list of a struct's members is all that its source has. */
#include "report/debuginfo/dwarf/dwarf_state.h"

enum {
	DEEPEST = 16
};

/* clang gives no columns, so all on one line is in the same place. */
static uint64_t place_of(Dwarf_Die *die)
{
	return die_own_number(die, DW_AT_decl_line, 0) << 32 |
	       die_own_number(die, DW_AT_decl_column, 0);
}

/* In C, a tag that is defined inside a struct has file scope, so only its place gives it away. */
static bool may_be_defined_inside(Dwarf_Die *type, Dwarf_Die *aggregate, Dwarf_Die *member)
{
	uint64_t place = place_of(type);

	return type->addr != aggregate->addr && die_name(type) &&
	       !die_own_flag(type, DW_AT_declaration) && place >= place_of(aggregate) &&
	       place <= place_of(member) &&
	       die_own_number(type, DW_AT_decl_file, 0) ==
		       die_own_number(aggregate, DW_AT_decl_file, 0);
}

static bool member_has_more(Dwarf_Die *aggregate, Dwarf_Die *member)
{
	Dwarf_Die type = *member;

	for (int depth = 0; depth < DEEPEST && die_follow(&type, DW_AT_type, &type); depth++) {
		int tag = dwarf_tag(&type);

		if (tag == DW_TAG_typedef || tag == DW_TAG_base_type)
			break;
		if (tag_is_aggregate(tag) || tag == DW_TAG_enumeration_type)
			return may_be_defined_inside(&type, aggregate, member);
		if (tag == DW_TAG_array_type && die_own_flag(&type, DW_AT_GNU_vector))
			return true;
	}
	return false;
}

enum type_source aggregate_source(struct dwarf_source *info, Dwarf_Die *aggregate, size_t members)
{
	if (!die_language(aggregate)->has_plain_structs)
		return SOURCE_IS_CXX;
	if (index_alias_of(info, aggregate).adds)
		return SOURCE_HAS_MORE;
	each_child(child, aggregate) {
		if (dwarf_tag(&child) != DW_TAG_member)
			continue;
		/* A member that is an empty struct was not read. */
		if (!members-- || member_has_more(aggregate, &child))
			return SOURCE_HAS_MORE;
	}
	return SOURCE_IS_PLAIN;
}
