#include "report/findings/arrangement.h"

#include <inttypes.h>

#include "common/base/text.h"

void arrangement_free(struct arrangement *arrangement)
{
	vector_free(&arrangement->members);
}

bool member_is_implicit(const struct member *member)
{
	return member->is_base || text_starts_with(member->name, "_vptr");
}

static uint64_t natural_alignment(const struct type *type)
{
	uint64_t alignment = 1;

	if (type->kind == TYPE_ARRAY && type->element)
		return natural_alignment(type->element);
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
	uint64_t unit = 8 * MAX(member_alignment(member), placed->starts_line ? CACHE_LINE : 1);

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
	uint64_t bit = 0, alignment = MAX(arrangement->type->declared_alignment, 1);

	vector_each(placed, &arrangement->members) {
		placed->first_bit = member_first_bit(placed, bit);
		bit = member_end_bit(placed);
		alignment = MAX(alignment, member_alignment(placed->member));
		if (placed->starts_line || arrangement->fills_lines)
			alignment = MAX(alignment, CACHE_LINE);
	}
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

static void append_alignment(byte_buffer *out, uint64_t alignment)
{
	if (alignment > 1)
		buffer_printf(out, " __attribute__((aligned(%" PRIu64 ")))", alignment);
}

static bool declare_member(const struct member *member, uint64_t alignment, int depth,
			   byte_buffer *out);

static bool declare_unnamed_type(const struct member *member, int depth, byte_buffer *out)
{
	const struct type *type = member->type;
	AUTO(arrangement_free) struct arrangement inner = { .type = type };

	for (size_t i = 0; i < type->member_count; i++)
		vector_push(&inner.members, { .member = &type->members[i] });
	arrangement_place(&inner);
	if (type->kind == TYPE_STRUCT && !arrangement_matches_type(&inner))
		return false;
	buffer_printf(out, "%s {\n", member->type_name);
	for (size_t i = 0; i < type->member_count; i++)
		if (member_is_implicit(&type->members[i]) ||
		    !declare_member(&type->members[i], 0, depth + 1, out))
			return false;
	buffer_printf(out, "%*s}", 4 * depth, "");
	append_alignment(out, type->declared_alignment);
	buffer_printf(out, "%s%s", *member->name ? " " : "", member->name);
	return true;
}

static bool declare_member(const struct member *member, uint64_t alignment, int depth,
			   byte_buffer *out)
{
	const char *spelling = member->type_name;
	/* Brackets inside a template's arguments belong to the type. */
	const char *bounds = strchr(strrchr(spelling, '>') ?: spelling, '[') ?: "";
	int length = strlen(spelling) - strlen(bounds);
	bool is_pointer = length && spelling[length - 1] == '*';

	if (strstr(spelling, "(anonymous"))
		return false;
	buffer_printf(out, "%*s", 4 * depth, "");
	if (!strcmp(spelling, "struct") || !strcmp(spelling, "union")) {
		if (!declare_unnamed_type(member, depth, out))
			return false;
	} else if (*member->declaration) {
		buffer_printf(out, "%s", member->declaration);
	} else {
		buffer_printf(out, "%.*s %s%s%s", length - is_pointer, spelling,
			      is_pointer ? "*" : "", member->name, bounds);
	}
	if (member->bit_size)
		buffer_printf(out, " : %u", member->bit_size);
	alignment = MAX(alignment, member->declared_alignment);
	append_alignment(out, alignment > natural_alignment(member->type) ? alignment : 0);
	buffer_printf(out, ";\n");
	/* Nothing but a name can carry the attribute. */
	return *member->name || alignment <= natural_alignment(member->type);
}

bool arrangement_declare(const struct arrangement *arrangement, byte_buffer *out)
{
	const struct type *type = arrangement->type;
	bool is_tagged =
		text_starts_with(type->name, "struct ") || text_starts_with(type->name, "class ");

	uint64_t inherent = 1;

	if (strstr(type->name, "(anonymous"))
		return false;
	buffer_printf(out, "%s%s", text_ends_with(type->name, ">") ? "template <> " : "",
		      is_tagged ? type->name : "typedef struct");
	if (type->bases)
		buffer_printf(out, " : %s", type->bases);
	vector_each(placed, &arrangement->members)
		inherent = MAX(inherent, MAX(member_alignment(placed->member),
					     placed->starts_line ? CACHE_LINE : 1));
	buffer_printf(out, " {\n");
	vector_each(placed, &arrangement->members)
		if (!member_is_implicit(placed->member) &&
		    !declare_member(placed->member, placed->starts_line ? CACHE_LINE : 0, 1, out))
			return false;
	uint64_t wanted = MAX(type->declared_alignment, arrangement->fills_lines ? CACHE_LINE : 0);

	buffer_printf(out, "}");
	append_alignment(out, wanted > inherent ? wanted : 0);
	buffer_printf(out, "%s%s;\n", is_tagged ? "" : " ", is_tagged ? "" : type->name);
	return true;
}
