#include "report/debuginfo/types/type.h"

#include <xxhash.h>

#include "common/base/key_table.h"
#include "common/base/text.h"

static uint64_t mix_text(uint64_t hash, const char *text)
{
	return XXH3_64bits_withSeed(text, strlen(text), hash);
}

static void absorb_part(struct type *type, const struct type *part)
{
	type->weight = MIN(type->weight + part->weight + 1, MAX_TYPE_WEIGHT + 1);
	type->depth = MAX(type->depth, part->depth + 1);
	type->alignment = MAX(type->alignment, part->alignment);
	/* One unit may have only a declaration of what another defines. */
	type->identity = hash_mix(type->identity, type->kind == TYPE_ARRAY ? part->identity : 0);
}

struct type *type_finish(struct type *type, uint64_t salt)
{
	bool packed = false;

	type->identity = hash_mix(hash_mix(salt, type->kind), type->size);
	/* Pointers and scalars go by many names, which compilers don't even agree on. */
	if (type_is_aggregate(type) || type->kind == TYPE_OPAQUE)
		type->identity = mix_text(type->identity, strchr(type->name, ' ') ?: type->name);
	type->alignment = 1;
	if (type->kind == TYPE_INTEGER || type->kind == TYPE_FLOAT || type->kind == TYPE_POINTER)
		type->alignment =
			type->size == 2 || type->size == 4 || type->size == 8 ? type->size : 1;
	if (type->element)
		absorb_part(type, type->element);
	for (const struct member *member = type->members;
	     member && member < type->members + type->member_count; member++) {
		absorb_part(type, member->type);
		type->identity =
			mix_text(hash_mix(type->identity, 8 * member->offset + member->bit_offset),
				 member->name);
		packed |= !member->bit_size && member->offset % member->type->alignment;
	}
	if (packed || type->size % type->alignment)
		type->alignment = 1;
	if (type->weight > MAX_TYPE_WEIGHT || type->depth > MAX_TYPE_DEPTH)
		*type = (struct type){ .name = type->name,
				       .size = type->size,
				       .identity = type->identity,
				       .alignment = 1 };
	return type;
}

struct type *type_new_char(uint32_t origin)
{
	struct type *type = NEW(struct type);

	*type = (struct type){ TYPE_INTEGER, "char", .size = 1, .origin = origin, .is_byte = true };
	return type_finish(type, 0);
}

bool type_same_with_name(const struct type *a, const struct type *b)
{
	return a && b ? type_same(a, b) && !strcmp(a->name, b->name) : a == b;
}

bool type_has_virtual_bases(const struct type *type)
{
	for (size_t i = 0; i < type->member_count; i++)
		if (type->members[i].is_base && type_has_virtual_bases(type->members[i].type))
			return true;
	return type->bases &&
	       (text_starts_with(type->bases, "virtual ") || strstr(type->bases, ", virtual "));
}

uint64_t member_own_size(const struct member *member)
{
	const struct type *type = member->type;

	if (!member->is_base || !type->member_count || !type_has_virtual_bases(type))
		return member->size;
	const struct member *last = &type->members[type->member_count - 1];

	return last->offset + member_own_size(last);
}

struct type *type_if_sized(struct type *type)
{
	return type_element(type)->kind != TYPE_OPAQUE && type_element(type)->size ? type : NULL;
}

void member_place_bits(struct member *member, uint64_t first, uint64_t bit_size)
{
	member->offset = first / 8;
	member->bit_offset = first % 8;
	member->bit_size = MIN(bit_size, 128);
	member->size = howmany(member->bit_offset + member->bit_size, 8);
}

void type_give_room_to_opaque_members(struct type *type)
{
	for (size_t i = 0; i < type->member_count; i++) {
		struct member *member = &type->members[i];
		bool is_last = i + 1 == type->member_count || type->kind == TYPE_UNION;

		if (member->type->kind == TYPE_OPAQUE && !member->size)
			member->size = (is_last ? type->size : member[1].offset) - member->offset;
	}
}

static void complete(struct type *type)
{
	if (!__atomic_load_n(&type->complete, __ATOMIC_ACQUIRE))
		return;
	HOLD_LOCK(type->completion_lock);

	if (type->is_completing)
		return;
	type->is_completing = true;
	type->complete(type);
	__atomic_store_n(&type->complete, NULL, __ATOMIC_RELEASE);
}

struct type *type_pointee(struct type *pointer)
{
	complete(pointer);
	struct type *pointee = pointer->pointee;

	if (!pointee || pointee->kind == TYPE_FUNCTION)
		return pointee;
	return type_if_sized(pointee);
}

const struct prototype *type_prototype(struct type *function)
{
	complete(function);
	return function->prototype;
}

const struct vtable_entry *type_vtable_entry(struct type *class, int64_t offset)
{
	complete(class);
	for (size_t i = 0; i < class->vtable_size; i++)
		if (class->vtable[i].offset == offset)
			return &class->vtable[i];
	/* A class extends the table of its first base. */
	if (class->member_count && class->members->is_base && !class->members->offset)
		return type_vtable_entry(class->members->type, offset);
	return NULL;
}

struct type *type_element(struct type *type)
{
	while (type->kind == TYPE_ARRAY)
		type = type->element;
	return type;
}
