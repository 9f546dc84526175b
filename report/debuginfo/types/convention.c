#include "report/debuginfo/types/convention.h"

enum {
	WORD = 8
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

bool convention_assign_argument(struct assignment *taken, struct type *type)
{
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
