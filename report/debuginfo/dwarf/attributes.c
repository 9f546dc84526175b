/* Reads single attributes of a DIE. */
#include "report/debuginfo/dwarf/dwarf_state.h"

enum {
	LONGEST_CHAIN = 16
};

/* libdw 0.188 looks for the target of DW_FORM_ref_sup4 and ref_sup8 in the wrong file. */
bool die_follow_reference(Dwarf_Attribute *reference, Dwarf_Die *ret)
{
	if (!reference ||
	    (reference->form != DW_FORM_ref_sup4 && reference->form != DW_FORM_ref_sup8))
		return dwarf_formref_die(reference, ret);
	Dwarf_Attribute number = *reference;
	Dwarf_Word offset;

	number.form = reference->form == DW_FORM_ref_sup4 ? DW_FORM_data4 : DW_FORM_data8;
	number.code = DW_AT_const_value;
	return !dwarf_formudata(&number, &offset) &&
	       dwarf_offdie(dwarf_getalt(dwarf_cu_getdwarf(reference->cu)), offset, ret);
}

/* In place of dwarf_attr_integrate(), for the sake of die_follow_reference(). */
Dwarf_Attribute *die_attribute(Dwarf_Die *die, unsigned attribute, Dwarf_Attribute *ret)
{
	Dwarf_Die origin;

	for (int i = 0; die && i < LONGEST_CHAIN; i++, die = &origin) {
		if (dwarf_attr(die, attribute, ret))
			return ret;
		unsigned link = dwarf_hasattr(die, DW_AT_abstract_origin) ? DW_AT_abstract_origin
									  : DW_AT_specification;

		if (!dwarf_hasattr(die, link) ||
		    !die_follow_reference(dwarf_attr(die, link, ret), &origin))
			break;
	}
	return NULL;
}

const char *die_name(Dwarf_Die *die)
{
	return dwarf_formstring(die_attribute(die, DW_AT_name, &(Dwarf_Attribute){ 0 }));
}

bool die_follow(Dwarf_Die *die, unsigned attribute, Dwarf_Die *ret)
{
	return die_follow_reference(die_attribute(die, attribute, &(Dwarf_Attribute){ 0 }), ret);
}

Dwarf_Die die_original(Dwarf_Die *die)
{
	Dwarf_Die original = *die;

	die_follow(die, DW_AT_abstract_origin, &original);
	return original;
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

	return dwarf_formudata(die_attribute(die, attribute, &found), &number) ? otherwise : number;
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
	return flag_of(die_attribute(die, attribute, &(Dwarf_Attribute){ 0 }));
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
		return die_name(die);
	return dwarf_formstring(die_attribute(die, DW_AT_linkage_name, &found))
		?: dwarf_formstring(die_attribute(die, DW_AT_MIPS_linkage_name, &found))
		?: die_name(die);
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

	for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;)
		if (!address_is_tombstone(start) && start < end)
			vector_push(ranges, { start, end });
}
