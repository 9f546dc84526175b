#include "report/views/advice/reordering.h"

enum heat {
	HOT,
	WARM,
	HOT_BUT_LARGE,
	SPACER, /* cold, and fit to stand between what different threads use */
	COLD,
	LAST_SPACER, /* the same, between this object and the next */
};

/* Members that move as one. Most blocks have a single member. */
struct block {
	const struct placed_member *first;
	size_t count;
	size_t group;
	uint64_t alignment;
	enum heat heat;
};

typedef VECTOR(struct block) block_vector;

size_t reordering_block_end(const struct arrangement *arrangement, size_t first, enum bond bond)
{
	size_t end = first + 1;

	while (end < arrangement->members.count && arrangement->members.at[end].bond >= bond)
		end++;
	return end;
}

/* Distances in a block stay the same only if its first member is the most aligned. */
static void join(struct arrangement *arrangement, size_t first, size_t last, enum bond bond)
{
	struct placed_member *members = arrangement->members.at;
	uint64_t alignment = 1;

	for (size_t i = reordering_block_end(arrangement, last, bond) - 1; i; i--) {
		uint64_t own = member_alignment(members[i].member);

		alignment = MAX(alignment, own);
		if (i <= first && members[i].bond < bond && own == alignment &&
		    !members[i].member->bit_size)
			break;
		members[i].bond = MAX(members[i].bond, bond);
	}
}

void reordering_tie(struct arrangement *arrangement, const tie_vector *ties)
{
	const struct placed_member *members = arrangement->members.at;
	size_t count = arrangement->members.count;

	vector_each(tie, ties) {
		if (tie->identity != arrangement->type->identity)
			continue;
		size_t first = vector_partition_point(
			placed, &arrangement->members,
			placed->member->offset + placed->member->size <= tie->start);
		size_t end = vector_partition_point(placed, &arrangement->members,
						    placed->member->offset < tie->end);

		/* The member behind is often named as the limit: offsetof(struct s, rest). */
		if (first < end)
			join(arrangement, first, MIN(end, count - 1), tie->bond);
		arrangement->keeps_end |= tie->end > members[count - 1].member->offset;
	}
}

/* An array there can have any length, whatever its bound says. */
static bool ends_in_array(const struct type *type)
{
	for (size_t i = 0; i < type->member_count; i++)
		if ((type->kind == TYPE_UNION || i + 1 == type->member_count) &&
		    ends_in_array(type->members[i].type))
			return true;
	return type->kind == TYPE_ARRAY;
}

/*
 * C code reaches the first word of a struct through pointers of any type, to read a tag, to link
 * it into a free list or to clear it, and leaves no trace of that. The compiler places bases.
 */
static bool stays_in_front(const struct block *block, const struct block *previous)
{
	return !previous || member_is_implicit(block->first->member) ||
	       (block->first->member->offset < sizeof(uint64_t) && block->group == previous->group);
}

static struct block block_at(const struct arrangement *from, size_t first, uint64_t total,
			     const struct separation *separation)
{
	struct block block = { .first = &from->members.at[first],
			       .count = reordering_block_end(from, first, BOND_ORDER) - first,
			       .heat = COLD };
	const struct member *head = block.first->member,
			    *last = block.first[block.count - 1].member;
	uint64_t period = 0;

	block.alignment = member_alignment(head);
	for (size_t i = 0; i < block.count; i++) {
		block.group = block.group ?: block.first[i].group;
		period += block.first[i].period;
	}
	if (!total)
		return block;
	if (!period && block.count == 1 && separation && separation_is_spacer(separation, head))
		block.heat = SPACER;
	else if (period && last->offset + last->size - head->offset > CACHE_LINE)
		block.heat = HOT_BUT_LARGE;
	/* A member with few samples may be cheap only because its line has just been fetched. */
	else if (period)
		block.heat = 100 * period >= total ? HOT : WARM;
	return block;
}

static void save_a_spacer(struct block *blocks, size_t count)
{
	for (size_t i = 0, spacers = 0; i < count; i++)
		if (blocks[i].heat == SPACER && ++spacers == 2)
			blocks[i].heat = LAST_SPACER;
}

static int compare_blocks(const void *left, const void *right)
{
	const struct block *a = left, *b = right;

	return COMPARE(a->group, b->group) ?: COMPARE(a->heat, b->heat) ?: COMPARE(!!a->first->member->bit_size, !!b->first->member->bit_size)
		?: COMPARE(b->alignment, a->alignment) ?: COMPARE(a->first, b->first);
}

/* Moves up the first later member that fits into the hole before block `at`, if any does. */
static void fill_hole(struct block *blocks, size_t at, size_t end, uint64_t bit)
{
	uint64_t hole_end = member_first_bit(blocks[at].first, bit);

	for (size_t i = at + 1; hole_end > bit && i < end; i++) {
		struct block filler = blocks[i];
		struct placed_member placed = *filler.first;

		placed.first_bit = member_first_bit(&placed, bit);
		if (filler.count > 1 || filler.group != blocks[at].first->group ||
		    member_end_bit(&placed) > hole_end)
			continue;
		memmove(blocks + at + 1, blocks + at, (i - at) * sizeof(*blocks));
		blocks[at] = filler;
		return;
	}
}

void reorder(const struct arrangement *from, uint64_t total, const struct separation *separation,
	     struct arrangement *to)
{
	AUTO_VECTOR block_vector blocks = { 0 };
	size_t first = 0, group = 0;
	uint64_t bit = 0;

	*to = (struct arrangement){ .type = from->type, .fills_lines = from->fills_lines };
	for (size_t i = 0; i < from->members.count; i += vector_last(&blocks).count)
		vector_push(&blocks, block_at(from, i, total, separation));
	if (!blocks.at)
		return;
	while (first < blocks.count &&
	       stays_in_front(&blocks.at[first], first ? &blocks.at[first - 1] : NULL))
		first++;
	size_t end = MAX(first, blocks.count - (from->keeps_end || ends_in_array(from->type)));

	save_a_spacer(blocks.at + first, end - first);
	qsort(blocks.at + first, end - first, sizeof(*blocks.at), compare_blocks);
	for (size_t i = 0; i < blocks.count; i++) {
		if (i >= first && blocks.at[i].first->group == group)
			fill_hole(blocks.at, i, end, bit);
		for (size_t j = 0; j < blocks.at[i].count; j++) {
			struct placed_member *placed =
				vector_push(&to->members, blocks.at[i].first[j]);

			placed->starts_line = bit && placed->group != group &&
					      !member_is_implicit(placed->member);
			group = placed->group;
			placed->first_bit = member_first_bit(placed, bit);
			bit = member_end_bit(placed);
		}
	}
	arrangement_place(to);
}
