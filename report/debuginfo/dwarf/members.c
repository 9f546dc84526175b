/* Reads the members of a struct, a class, a union or a Rust enum. */
#include "common/base/buffer.h"
#include "common/base/text.h"
#include "report/debuginfo/dwarf/dwarf_state.h"

typedef VECTOR(struct member) member_vector;

/* False if it is computed at run time, as for a virtual base class. */
static bool read_offset(Dwarf_Die *die, uint64_t *offset)
{
	Dwarf_Attribute location;
	Dwarf_Op *ops;
	size_t count;

	*offset = 0;
	if (!dwarf_attr(die, DW_AT_data_member_location, &location) ||
	    !dwarf_formudata(&location, offset))
		return true;
	if (dwarf_getlocation(&location, &ops, &count) || count != 1 ||
	    ops->atom != DW_OP_plus_uconst)
		return false;
	*offset = ops->number;
	return true;
}

static void place_bitfield(Dwarf_Die *die, uint64_t bit_size, struct member *member)
{
	uint64_t first = 8 * member->offset + die_number(die, DW_AT_data_bit_offset, 0);
	Dwarf_Attribute old_style;

	/* Before DWARF 4, bits count from the most significant end of their storage unit. */
	if (dwarf_attr(die, DW_AT_bit_offset, &old_style))
		first += 8 * die_number(die, DW_AT_byte_size, member->type->size) -
			 die_number(die, DW_AT_bit_offset, 0) - bit_size;
	member_place_bits(member, first, bit_size);
}

static void add_member(struct dwarf_source *info, Dwarf_Die *die, uint64_t whole_size,
		       member_vector *members)
{
	struct member member = { .is_base = dwarf_tag(die) == DW_TAG_inheritance };
	uint64_t bit_size = die_own_number(die, DW_AT_bit_size, 0);

	/* Static members are declared here, and live elsewhere. */
	if (die_own_flag(die, DW_AT_declaration) || die_own_flag(die, DW_AT_external) ||
	    !read_offset(die, &member.offset))
		return;
	member.type = type_of(info, die);
	member.type_name = type_reader_spell(&info->types, die_type_node(die));
	member.declaration = member_declaration(info, die, member.type_name);
	member.declared_alignment = die_own_number(die, DW_AT_alignment, 0);
	member.size = member.type->size;
	member.name = die_name(die) ?: "";
	/* Where an unnamed type is declared needs no saying inside its parent. */
	if (strstr(member.type_name, " (anonymous at ") && type_is_aggregate(member.type) &&
	    (text_starts_with(member.type_name, "struct ") ||
	     text_starts_with(member.type_name, "union ")))
		member.type_name = member.type->kind == TYPE_UNION ? "union" : "struct";
	if (member.is_base)
		member.name = strchr(member.type->name, ' ') ? strchr(member.type->name, ' ') + 1
							     : member.type->name;
	if (bit_size)
		place_bitfield(die, bit_size, &member);
	/* An empty class overlaps other members, and has no byte to call its own. */
	bool is_empty = type_is_aggregate(member.type) && !member.type->member_count;

	if (!is_empty && member.offset <= whole_size)
		vector_push(members, member);
}

static int compare_members(const void *left, const void *right)
{
	const struct member *a = left, *b = right;

	return COMPARE(a->offset, b->offset) ?: COMPARE(a->bit_offset, b->bit_offset);
}

static void keep_members(struct dwarf_source *info, member_vector *members, struct type *type)
{
	/* Insertion sort is stable, and all but Rust's members are in order already. */
	for (size_t i = 1; i < members->count; i++) {
		struct member moved = members->at[i];
		size_t at = i;

		for (; at && compare_members(&members->at[at - 1], &moved) > 0; at--)
			members->at[at] = members->at[at - 1];
		members->at[at] = moved;
	}
	type->members =
		arena_copy(&info->arena, members->at, members->count * sizeof(*members->at));
	type->member_count = members->count;
	type_give_room_to_opaque_members(type);
}

/* A Rust enum becomes a union of its tag and its variants. */
static void add_variants(struct dwarf_source *info, Dwarf_Die *part, uint64_t size,
			 member_vector *members)
{
	each_child(child, part) {
		size_t before = members->count;

		if (dwarf_tag(&child) == DW_TAG_member)
			add_member(info, &child, size, members);
		if (members->count > before && !*vector_last(members).name)
			vector_last(members).name = "(tag)";
		if (dwarf_tag(&child) != DW_TAG_variant)
			continue;
		each_child(variant, &child)
			if (dwarf_tag(&variant) == DW_TAG_member)
				add_member(info, &variant, size, members);
	}
}

static void append_base(struct dwarf_source *info, Dwarf_Die *class, Dwarf_Die *base,
			byte_buffer *list)
{
	uint64_t access = die_number(base, DW_AT_accessibility,
				     dwarf_tag(class) == DW_TAG_class_type ? DW_ACCESS_private
									   : DW_ACCESS_public);
	const char *name = type_reader_spell(&info->types, die_type_node(base));

	if (text_starts_with(name, "struct ") || text_starts_with(name, "class "))
		name = strchr(name, ' ') + 1;
	buffer_printf(list, "%s%s%s %s", list->count ? ", " : "",
		      die_number(base, DW_AT_virtuality, 0) ? "virtual " : "",
		      access == DW_ACCESS_public      ? "public"
		      : access == DW_ACCESS_protected ? "protected"
						      : "private",
		      name);
}

void members_read(struct dwarf_source *info, Dwarf_Die *aggregate, struct type *type)
{
	AUTO_VECTOR member_vector members = { 0 };
	AUTO_VECTOR byte_buffer bases = { 0 };

	each_child(child, aggregate) {
		int tag = dwarf_tag(&child);

		if (members.count > MAX_TYPE_WEIGHT)
			break;
		if (tag == DW_TAG_inheritance)
			append_base(info, aggregate, &child, &bases);
		if (tag == DW_TAG_member || tag == DW_TAG_inheritance) {
			add_member(info, &child, type->size, &members);
		} else if (tag == DW_TAG_variant_part) {
			add_variants(info, &child, type->size, &members);
			type->kind = TYPE_UNION;
		}
	}
	keep_members(info, &members, type);
	type->bases = bases.count ? string_table_intern(&info->types.strings, buffer_string(&bases))
				  : NULL;
}

/* The offset of a virtual base is read from before the vtable: dup, deref, N, minus, deref, plus.
 */
static bool read_virtual_base(struct dwarf_source *info, Dwarf_Die *die, struct vtable_entry *entry)
{
	Dwarf_Op *ops;
	size_t count;

	if (dwarf_getlocation(dwarf_attr(die, DW_AT_data_member_location, &(Dwarf_Attribute){ 0 }),
			      &ops, &count) ||
	    count != 6 || ops[3].atom != DW_OP_minus)
		return false;
	bool is_literal = ops[2].atom >= DW_OP_lit0 && ops[2].atom <= DW_OP_lit31;

	*entry = (struct vtable_entry){
		.offset = 0 - (is_literal ? (uint64_t)ops[2].atom - DW_OP_lit0 : ops[2].number),
		.base = type_of(info, die)
	};
	return type_is_aggregate(entry->base);
}

static bool read_virtual_method(struct dwarf_source *info, Dwarf_Die *die,
				struct vtable_entry *entry)
{
	Dwarf_Op *ops;
	size_t count;

	/* A destructor takes two slots, and compilers don't number them. */
	if (dwarf_getlocation(dwarf_attr(die, DW_AT_vtable_elem_location, &(Dwarf_Attribute){ 0 }),
			      &ops, &count) ||
	    count != 1 || ops->atom != DW_OP_constu || *(die_name(die) ?: "~") == '~')
		return false;
	*entry = (struct vtable_entry){ .offset = 8 * ops->number,
					.method = prototype_by_convention(info, die) };
	return true;
}

void members_read_virtual(struct dwarf_source *info, Dwarf_Die *class, struct type *type)
{
	AUTO_VECTOR VECTOR(struct vtable_entry) entries = { 0 };
	struct vtable_entry entry;

	each_child(child, class) {
		int tag = dwarf_tag(&child);

		if ((tag == DW_TAG_inheritance && read_virtual_base(info, &child, &entry)) ||
		    (tag == DW_TAG_subprogram && read_virtual_method(info, &child, &entry)))
			vector_push(&entries, entry);
	}
	type->vtable = arena_copy(&info->arena, entries.at, entries.count * sizeof(entry));
	type->vtable_size = entries.count;
}
