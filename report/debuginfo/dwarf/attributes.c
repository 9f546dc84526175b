/* Reads single attributes of a DIE. */
#include "report/debuginfo/dwarf/dwarf_state.h"

bool die_follow(Dwarf_Die *die, unsigned attribute, Dwarf_Die *ret)
{
	Dwarf_Attribute found;

	return dwarf_formref_die(dwarf_attr_integrate(die, attribute, &found), ret);
}

struct type_node die_type_node(Dwarf_Die *owner)
{
	Dwarf_Die type;

	return die_follow(owner, DW_AT_type, &type) ? die_as_node(&type) : (struct type_node){ 0 };
}

uint64_t die_number(Dwarf_Die *die, unsigned attribute, uint64_t otherwise)
{
	Dwarf_Attribute found;
	Dwarf_Word number;

	return dwarf_formudata(dwarf_attr_integrate(die, attribute, &found), &number) ? otherwise
										      : number;
}

uint64_t die_own_number(Dwarf_Die *die, unsigned attribute, uint64_t otherwise)
{
	return dwarf_hasattr(die, attribute) ? die_number(die, attribute, otherwise) : otherwise;
}

static bool flag_of(Dwarf_Attribute *attribute)
{
	bool flag;

	return !dwarf_formflag(attribute, &flag) && flag;
}

bool die_flag(Dwarf_Die *die, unsigned attribute)
{
	return flag_of(dwarf_attr_integrate(die, attribute, &(Dwarf_Attribute){ 0 }));
}

bool die_own_flag(Dwarf_Die *die, unsigned attribute)
{
	return dwarf_hasattr(die, attribute) &&
	       flag_of(dwarf_attr(die, attribute, &(Dwarf_Attribute){ 0 }));
}

const char *die_symbol(Dwarf_Die *die)
{
	Dwarf_Attribute found;

	/* As for nearly all of C. To look for an attribute that is not there is slow. */
	if (dwarf_hasattr(die, DW_AT_name) && !dwarf_hasattr(die, DW_AT_linkage_name) &&
	    !dwarf_hasattr(die, DW_AT_MIPS_linkage_name) &&
	    !dwarf_hasattr(die, DW_AT_specification) && !dwarf_hasattr(die, DW_AT_abstract_origin))
		return dwarf_diename(die);
	return dwarf_formstring(dwarf_attr_integrate(die, DW_AT_linkage_name, &found))
		?: dwarf_formstring(dwarf_attr_integrate(die, DW_AT_MIPS_linkage_name, &found))
		?: dwarf_diename(die);
}

const struct language *die_language(Dwarf_Die *die)
{
	Dwarf_Die root;

	return language_of_dwarf_code(dwarf_srclang(dwarf_diecu(die, &root, NULL, NULL)));
}

bool tag_is_aggregate(int tag)
{
	return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

void die_ranges(Dwarf_Die *die, range_vector *ranges)
{
	Dwarf_Addr base, start, end;

	/* Linkers leave code that they discarded at address 0 or 1. */
	for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;)
		if (start > 1 && start < end)
			vector_push(ranges, { start, end });
}
