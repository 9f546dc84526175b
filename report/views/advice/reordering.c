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
	size_t rank;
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
static bool stays_in_front(const struct arrangement *from, const struct block *block,
			   const struct block *previous)
{
	const struct member *member = block->first->member;

	if (from->is_compilers || from->is_split_off || block->first->is_link)
		return false;
	return !previous || member_is_implicit(member) ||
	       (member->offset < sizeof(uint64_t) && block->group == previous->group);
}

static bool keeps_last_block(const struct arrangement *from)
{
	const struct type *type = from->type;

	return !from->is_compilers && (from->keeps_end || ends_in_array(type)) &&
	       vector_last(&from->members).member == &type->members[type->member_count - 1];
}

void reordering_add_link(struct arrangement *part)
{
	static struct type pointer = { .kind = TYPE_POINTER, .size = sizeof(void *) };
	static const struct member link = { .name = "cold_part",
					    .type_name = "void*",
					    .type = &pointer,
					    .size = sizeof(void *),
					    .declaration = "" };
	size_t at = part->members.count;

	if (keeps_last_block(part))
		for (at--; part->members.at[at].bond != BOND_NONE;)
			at--;
	vector_insert(&part->members, at, { .member = &link, .is_link = true, .is_used = true });
}

static struct block block_at(const struct arrangement *from, size_t first, bool by_use,
			     const struct separation *separation)
{
	struct block block = { .first = &from->members.at[first],
			       .count = reordering_block_end(from, first, BOND_ORDER) - first,
			       .heat = COLD };
	const struct member *head = block.first->member,
			    *last = block.first[block.count - 1].member;
	bool is_used = false;

	block.alignment = member_alignment(head);
	for (const struct placed_member *it = block.first; it < block.first + block.count; it++) {
		block.group = block.group ?: it->group;
		is_used |= it->is_used || it->period;
		if (by_use && it->rank && (!block.rank || it->rank < block.rank))
			block.rank = it->rank;
	}
	if (!by_use)
		return block;
	if (!is_used && block.count == 1 && separation && separation_is_spacer(separation, head))
		block.heat = SPACER;
	else if (is_used && last->offset + last->size - head->offset > CACHE_LINE)
		block.heat = HOT_BUT_LARGE;
	else if (is_used)
		block.heat = block.rank ? HOT : WARM;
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

	return COMPARE(a->group, b->group) ?: COMPARE(a->heat, b->heat) ?: COMPARE(a->rank, b->rank) ?: COMPARE(!!a->first->member->bit_size, !!b->first->member->bit_size)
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

void reorder(const struct arrangement *from, bool by_use, const struct separation *separation,
	     struct arrangement *to)
{
	AUTO_VECTOR block_vector blocks = { 0 };
	size_t first = 0, group = 0;
	uint64_t bit = 0;

	*to = *from;
	memset(&to->members, 0, sizeof(to->members));
	for (size_t i = 0; i < from->members.count; i += vector_last(&blocks).count)
		vector_push(&blocks, block_at(from, i, by_use, separation));
	if (!blocks.at)
		return;
	while (first < blocks.count &&
	       stays_in_front(from, &blocks.at[first], first ? &blocks.at[first - 1] : NULL))
		first++;
	size_t end = MAX(first, blocks.count - keeps_last_block(from));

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
			placed->pin = i < first ? PIN_FRONT : i < end ? PIN_NONE : PIN_END;
			group = placed->group;
			placed->first_bit = member_first_bit(placed, bit);
			bit = member_end_bit(placed);
		}
	}
	arrangement_place(to);
}
