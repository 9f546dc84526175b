#include "report/views/advice/arrangement.h"

#include "common/base/text.h"

void arrangement_free(struct arrangement *arrangement)
{
	vector_free(&arrangement->members);
}

struct arrangement arrangement_copy(const struct arrangement *arrangement)
{
	struct arrangement copy = *arrangement;

	memset(&copy.members, 0, sizeof(copy.members));
	vector_each(placed, &arrangement->members)
		vector_push(&copy.members, *placed);
	return copy;
}

void new_layout_free(struct new_layout *layout)
{
	for (size_t i = 0; i < layout->count; i++)
		arrangement_free(&layout->parts[i]);
	*layout = (struct new_layout){ 0 };
}

bool arrangement_parts_threads(const struct arrangement *arrangement)
{
	vector_each(placed, &arrangement->members)
		if (placed->users)
			return true;
	return arrangement->fills_lines;
}

bool member_is_implicit(const struct member *member)
{
	return member->is_base || text_starts_with(member->name, "_vptr");
}

uint64_t natural_alignment(const struct type *type)
{
	uint64_t alignment = 1;

	if (type->kind == TYPE_ARRAY && type->element)
		return MAX(natural_alignment(type->element), type->declared_alignment);
	if (type->kind == TYPE_FLOAT && strstr(type->name, "complex"))
		return MIN(MAX(type->size / 2, 1), 16);
	if (!type_is_aggregate(type))
		return type->size ? MIN(type->size & -type->size, 16) : 1;
	for (size_t i = 0; i < type->member_count; i++)
		alignment = MAX(alignment, member_alignment(&type->members[i]));
	/* Only a packed one has less than its members. */
	return MAX(type->alignment > 1 ? alignment : 1, type->declared_alignment);
}

uint64_t member_alignment(const struct member *member)
{
	return MAX(natural_alignment(member->type), member->declared_alignment);
}

uint64_t member_first_bit(const struct placed_member *placed, uint64_t bit)
{
	const struct member *member = placed->member;
	uint64_t bits = 8 * member_alignment(member);
	uint64_t unit = MAX(bits, placed->starts_line ? 8 * CACHE_LINE : 8);

	if (member_is_implicit(member))
		return 8 * member->offset;
	/* A bitfield may begin anywhere, if it then ends in the same unit. */
	if (member->bit_size && !placed->starts_line && bit % unit + member->bit_size <= unit)
		return bit;
	return roundup(bit, unit);
}

uint64_t member_end_bit(const struct placed_member *placed)
{
	return placed->first_bit +
	       (placed->member->bit_size ?: 8 * (placed->member->size - placed->lent_bytes));
}

void arrangement_place(struct arrangement *arrangement)
{
	uint64_t bit = 0, alignment = 1;

	if (!arrangement->is_split_off)
		alignment = MAX(arrangement->type->declared_alignment, 1);
	vector_each(placed, &arrangement->members) {
		placed->first_bit = member_first_bit(placed, bit);
		bit = member_end_bit(placed);
		alignment = MAX(alignment, member_alignment(placed->member));
		if (placed->starts_line || arrangement->fills_lines)
			alignment = MAX(alignment, CACHE_LINE);
	}
	arrangement->alignment = alignment;
	arrangement->size = roundup(howmany(bit, 8), alignment);
}

bool arrangement_matches_type(const struct arrangement *arrangement)
{
	vector_each(placed, &arrangement->members) {
		const struct member *member = placed->member;
		/* An empty array in the middle marks a place, so the order matters. */
		bool is_marker = !member->size && placed != &vector_last(&arrangement->members);

		if (placed->first_bit != 8 * member->offset + member->bit_offset ||
		    member->type->kind == TYPE_OPAQUE || is_marker)
			return false;
	}
	return arrangement->size == arrangement->type->size;
}

static int compare_descending(const void *left, const void *right)
{
	return COMPARE(*(const double *)right, *(const double *)left);
}

/* A member's cost is taken to be spread evenly over its bytes. */
uint64_t arrangement_hot_lines(const struct arrangement *arrangement)
{
	size_t count = arrangement->size / CACHE_LINE + 1, needed = 0;
	AUTO_FREE double *costs = must_calloc(count, sizeof(*costs));
	double total = 0, covered = 0;

	vector_each(placed, &arrangement->members) {
		uint64_t start = placed->first_bit / 8,
			 end = MAX(howmany(member_end_bit(placed), 8), start + 1);

		for (uint64_t line = start / CACHE_LINE; line * CACHE_LINE < end; line++)
			costs[line] += (double)placed->period *
				       (double)(MIN(end, (line + 1) * CACHE_LINE) -
						MAX(start, line * CACHE_LINE)) /
				       (double)(end - start);
		total += (double)placed->period;
	}
	qsort(costs, count, sizeof(*costs), compare_descending);
	while (needed < count && covered < 0.9 * total)
		covered += costs[needed++];
	return needed;
}
