#include "report/debuginfo/types/convention.h"

enum {
	WORD = 8,
	MOST_HOMOGENEOUS = 4,
};

/* How a value travels. */
struct passing {
	bool unknown;
	bool in_memory;
	bool is_integer[2]; /* for each word; else it takes a vector register */
};

static void classify(const struct type *type, uint64_t offset, struct passing *passing)
{
	switch (type->kind) {
	case TYPE_STRUCT:
	case TYPE_UNION:
		for (size_t i = 0; i < type->member_count; i++) {
			const struct member *member = &type->members[i];

			if (member->bit_size)
				passing->is_integer[offset + member->offset >= WORD] = true;
			else
				classify(member->type, offset + member->offset, passing);
		}
		break;
	case TYPE_ARRAY:
		/* A vector, which has rules of its own, looks like an array. */
		passing->unknown |= type->size == LARGEST_IN_REGISTERS;
		for (uint64_t at = 0; at < type->size; at += type->element->size)
			classify(type->element, offset + at, passing);
		break;
	case TYPE_INTEGER:
	case TYPE_POINTER:
		passing->is_integer[offset >= WORD] = true;
		passing->is_integer[1] |= type->size > WORD;
		passing->unknown |= offset % type->alignment;
		break;
	case TYPE_FLOAT:
		passing->unknown |= offset % type->alignment || type->size > WORD;
		break;
	default:
		passing->unknown = true;
	}
}

/* With AVX, it would come back in a register. */
static bool may_be_wide_vector(const struct type *type)
{
	if (!type_is_aggregate(type))
		return type->kind == TYPE_ARRAY && (type->size == 32 || type->size == 64);
	for (size_t i = 0; i < type->member_count; i++)
		if (type->members[i].offset || !may_be_wide_vector(type->members[i].type))
			return false;
	return type->member_count;
}

static struct passing passing_of(const struct type *type)
{
	struct passing passing = { .unknown = type->kind == TYPE_ARRAY };

	if (type_is_aggregate(type) && type->size > LARGEST_IN_REGISTERS)
		return (struct passing){ .in_memory = true };
	if (type->size > LARGEST_IN_REGISTERS)
		return (struct passing){ .unknown = true };
	classify(type, 0, &passing);
	return passing;
}

static struct type *pointee_in_word(struct type *holder, int word)
{
	return layout_pointer_at((struct spot){ holder, (int64_t)WORD * word, false }).pointee;
}

static struct type **next_argument(struct assignment *taken)
{
	return &taken->prototype->arguments[taken->convention->arguments.at[taken->integers++]];
}

/* How many floating-point numbers of one size, `*size`, it is made of; or 0. */
static uint64_t homogeneous_count(const struct type *type, uint64_t *size)
{
	if (type->kind == TYPE_ARRAY && !homogeneous_count(type->element, size))
		return 0;
	for (size_t i = 0; i < type->member_count; i++)
		if (!homogeneous_count(type->members[i].type, size))
			return 0;
	if (type->kind == TYPE_FLOAT && !*size)
		*size = type->size;
	if (type->kind == TYPE_FLOAT)
		return type->size == *size;
	return *size && (type->kind == TYPE_ARRAY || type->member_count) ? type->size / *size : 0;
}

/* A vector looks like an array, and a complex number like a float of twice the size. */
static bool may_hide_lanes(const struct type *type)
{
	for (size_t i = 0; i < type->member_count; i++)
		if (!may_hide_lanes(type->members[i].type))
			return false;
	return type->member_count || type->kind == TYPE_FLOAT ||
	       (type->kind == TYPE_ARRAY && (type->size == WORD || type->size == 2 * WORD) &&
		type->element->kind != TYPE_POINTER);
}

static bool goes_in_vectors(const struct type *type)
{
	uint64_t count = homogeneous_count(type, &(uint64_t){ 0 });

	return count && count <= MOST_HOMOGENEOUS;
}

static bool is_known_whole(const struct type *type)
{
	return type->kind != TYPE_OPAQUE && type->kind != TYPE_ARRAY &&
	       (goes_in_vectors(type) || !may_hide_lanes(type));
}

static bool assign_whole(struct assignment *taken, struct type *type)
{
	size_t words = type->size > LARGEST_IN_REGISTERS ? 1 : howmany(type->size, WORD);
	size_t most = taken->convention->arguments.count;

	if (!is_known_whole(type) || goes_in_vectors(type))
		return is_known_whole(type);
	if (words == 2 && type->alignment > WORD)
		taken->integers += taken->integers % 2;
	/* Once one has gone on the stack, all later ones do. */
	if (taken->integers + words > most)
		taken->integers = most;
	else if (type->size > LARGEST_IN_REGISTERS)
		*next_argument(taken) = type;
	else
		for (size_t word = 0; word < words; word++)
			*next_argument(taken) = pointee_in_word(type, word);
	return true;
}

static void assign_whole_result(struct assignment *taken, struct type *type)
{
	if (!is_known_whole(type) || goes_in_vectors(type))
		return;
	if (type->size > LARGEST_IN_REGISTERS)
		taken->prototype->arguments[taken->convention->result_address] = type;
	else
		taken->prototype->result = pointee_in_word(type, 0);
}

bool convention_assign_argument(struct assignment *taken, struct type *type)
{
	if (taken->convention->passes_structs_whole)
		return assign_whole(taken, type);
	struct passing passing = passing_of(type);
	size_t integers = passing.is_integer[0] + passing.is_integer[1],
	       vectors = howmany(type->size, WORD) - integers;

	if (passing.unknown)
		return false;
	/* It goes on the stack whole, and leaves the registers to later arguments. */
	if (passing.in_memory || taken->integers + integers > taken->convention->arguments.count ||
	    taken->vectors + vectors > taken->convention->vector_arguments)
		return true;
	taken->vectors += vectors;
	for (int word = 0; word < 2; word++)
		if (passing.is_integer[word])
			*next_argument(taken) = pointee_in_word(type, word);
	return true;
}

bool convention_assign_result(struct assignment *taken, struct type *type)
{
	if (taken->convention->passes_structs_whole) {
		assign_whole_result(taken, type);
		return true;
	}
	struct passing passing = passing_of(type);

	if (type->kind == TYPE_FLOAT)
		return true;
	if (passing.unknown || may_be_wide_vector(type))
		return false;
	if (passing.in_memory)
		*next_argument(taken) = type;
	else if (passing.is_integer[0] || passing.is_integer[1])
		taken->prototype->result = pointee_in_word(type, !passing.is_integer[0]);
	return true;
}

/* False if it must go on the stack. `offset` is that of `field` in `whole`. */
static bool assign_field(struct assignment *taken, struct type *whole, const struct type *field,
			 int64_t offset, struct loaded_pointer *registers)
{
	const struct register_list *integers = &taken->convention->arguments;

	if (field->kind == TYPE_ARRAY)
		return !field->count ||
		       (field->count == 1 &&
			assign_field(taken, whole, field->element, offset, registers));
	for (size_t i = 0; i < field->member_count; i++)
		if (!assign_field(taken, whole, field->members[i].type,
				  offset + (int64_t)field->members[i].offset, registers))
			return false;
	if (type_is_aggregate(field))
		return true;
	if (field->kind == TYPE_FLOAT)
		return (taken->vectors += howmany(field->size, WORD)) <=
		       taken->convention->vector_arguments;
	if (taken->integers == integers->count)
		return false;
	registers[integers->at[taken->integers++]] =
		field->kind == TYPE_POINTER
			? layout_pointer_at((struct spot){ whole, offset, false })
			: (struct loaded_pointer){ 0 };
	return true;
}

void convention_assign_by_field(struct assignment *taken, struct type *type,
				struct loaded_pointer *registers)
{
	struct loaded_pointer before[MOST_REGISTERS];
	struct assignment start = *taken;

	memcpy(before, registers, sizeof(before));
	if (assign_field(taken, type, type, 0, registers))
		return;
	*taken = start;
	memcpy(registers, before, sizeof(before));
}
