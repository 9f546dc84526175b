/* Reads the members of a struct or a union from BTF. */
#include "report/debuginfo/btf/btf_state.h"

enum {
	LARGEST_ALIGNMENT = 1 << 12
};

static void place(struct node aggregate, int index, struct node type, struct member *member)
{
	uint64_t first = btf_member_bit_offset(aggregate.raw, index);
	uint32_t bits = btf_member_bitfield_size(aggregate.raw, index);
	struct node scalar = node_peeled(type, true);

	/* In the older encoding, a bitfield has an integer type of its own. */
	if (!bits && btf_is_int(scalar.raw) && btf_int_bits(scalar.raw) < 8ULL * scalar.raw->size &&
	    member->type->kind == TYPE_INTEGER) {
		first += btf_int_offset(scalar.raw);
		bits = btf_int_bits(scalar.raw);
	}
	member->offset = first / 8;
	member->size = member->type->size;
	if (bits)
		member_place_bits(member, first, bits);
}

static struct member read_member(struct btf_source *source, struct node aggregate, int index)
{
	const struct btf_member *raw = &btf_members(aggregate.raw)[index];
	struct node type = node_at(aggregate.btf, raw->type), bare = node_peeled(type, false);
	struct member member = { .name = node_string(aggregate, raw->name_off),
				 .type_name = type_reader_spell(&source->types, as_type_node(type)),
				 .declaration = "",
				 .type = node_type(source, type) };

	if (spelling_needs_declarator(member.type_name))
		member.declaration =
			type_reader_declare(&source->types, as_type_node(type), member.name);
	if (btf_is_composite(bare.raw) && !*node_name(bare))
		member.type_name = btf_is_union(bare.raw) ? "union" : "struct";
	if (btf_is_void(bare.raw))
		member.type_name = "?";
	place(aggregate, index, type, &member);
	return member;
}

/* BTF has no alignments. This is the least that explains a gap, if `natural` doesn't; or 0. */
static uint32_t alignment_for_gap(uint64_t start, uint64_t end, uint64_t natural)
{
	for (uint64_t alignment = natural; start < end && alignment <= LARGEST_ALIGNMENT;
	     alignment *= 2)
		if (roundup(start, alignment) == end)
			return alignment > natural ? alignment : 0;
	return 0;
}

static void infer_alignments(struct type *type)
{
	uint64_t end = 0, largest = 1;

	for (size_t i = 0; i < type->member_count; i++) {
		struct member *member = &type->members[i];
		uint32_t natural = MAX(member->type->alignment,
				       type_element(member->type)->declared_alignment);

		if (!member->bit_size)
			member->declared_alignment =
				alignment_for_gap(end, member->offset, natural);
		type->declared_alignment = MAX(type->declared_alignment,
					       MAX(member->declared_alignment,
						   type_element(member->type)->declared_alignment));
		largest = MAX(largest, MAX(natural, member->declared_alignment));
		end = MAX(end, member->offset + member->size);
	}
	type->declared_alignment =
		MAX(type->declared_alignment, alignment_for_gap(end, type->size, largest));
}

bool node_read_members(struct btf_source *source, struct node aggregate, struct type *type)
{
	uint64_t last_offset = 0;

	type->members =
		arena_alloc(&source->types.arena, btf_vlen(aggregate.raw) * sizeof(struct member));
	for (int i = 0; i < btf_vlen(aggregate.raw); i++) {
		struct member member = read_member(source, aggregate, i);

		if (member.offset < last_offset || member.offset + member.size > type->size)
			return false;
		last_offset = member.offset;
		/* Neither an empty struct nor an unnamed bitfield has a byte to call its own. */
		if (type_is_aggregate(member.type) ? member.type->member_count
						   : *member.name || !member.bit_size)
			type->members[type->member_count++] = member;
	}
	/* pahole 1.24 writes void for a type that it doesn't know, such as an _Atomic one. */
	type_give_room_to_opaque_members(type);
	infer_alignments(type);
	return true;
}
