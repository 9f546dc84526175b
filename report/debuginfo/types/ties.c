#include "report/debuginfo/types/ties.h"

#include "common/base/text.h"
#include "report/debuginfo/languages/language.h"

enum {
	MOST_RIVALS = 256
};

bool path_is_of_system(const char *path)
{
	return text_starts_with(path, "/usr/include/") || text_starts_with(path, "/usr/lib") ||
	       text_starts_with(path, "/lib/") || text_starts_with(path, "/lib64/") ||
	       text_starts_with(path, "/usr/bin/") || text_starts_with(path, "/usr/sbin/") ||
	       strstr(path, "/include/c++/");
}

bool type_can_be_reordered(const struct type *type)
{
	return type->kind == TYPE_STRUCT && type->member_count && type->declared_in &&
	       *type->declared_in && !language_of_file(type->declared_in)->orders_members_itself &&
	       !path_is_of_system(type->declared_in);
}

bool ties_cover_object(struct spot spot, uint64_t size)
{
	const struct type *type = spot.type;
	int64_t end = layout_flexible_start(type, false);

	/* A flexible array stays last anyway, and padding holds nothing. */
	if (end < 0 && type->kind == TYPE_STRUCT && type->member_count)
		end = type->members[type->member_count - 1].offset +
		      type->members[type->member_count - 1].size;
	return spot.offset <= 0 &&
	       spot.offset + (int64_t)size >= (end < 0 ? (int64_t)type->size : end);
}

/* The range may begin before the type, and end after it. */
static void add_range(tie_vector *ties, struct type *type, int64_t start, int64_t end,
		      bool is_overlay)
{
	int64_t size = type->size;
	size_t covered = 0;

	if (end <= 0 || start >= size ||
	    (!is_overlay && ties_cover_object((struct spot){ type, start, false }, end - start)))
		return;
	if (type->kind == TYPE_ARRAY) {
		int64_t step = type->element->size ?: type->size;
		int64_t first = MAX(start, 0) / step * step,
			last = (MIN(end, size) - 1) / step * step;

		add_range(ties, type->element, start - first, end - first, is_overlay);
		if (last != first && end - last < step)
			add_range(ties, type->element, start - last, end - last, is_overlay);
		return;
	}
	for (size_t i = 0; i < type->member_count; i++) {
		const struct member *member = &type->members[i];
		int64_t offset = member->offset;

		if (offset >= end || offset + (int64_t)member->size <= start)
			continue;
		covered++;
		add_range(ties, member->type, start - offset, end - offset, is_overlay);
	}
	/* A range that runs on into what is around the struct needs even one member at that edge.
	 */
	if ((covered > 1 || (covered && (start < 0 || end > size))) && type_can_be_reordered(type))
		vector_push(ties, { type->identity, MAX(start, 0), MIN(end, size), BOND_DISTANCE });
}

void ties_add_block(tie_vector *ties, struct spot spot, uint64_t size)
{
	add_range(ties, spot.type, spot.offset, spot.offset + (int64_t)size, false);
}

void ties_add_overlay(tie_vector *ties, struct spot spot, uint64_t size)
{
	add_range(ties, spot.type, spot.offset, spot.offset + (int64_t)size, true);
}

void ties_loosen(tie_vector *ties, size_t first)
{
	for (size_t i = first; i < ties->count; i++)
		ties->at[i].bond = BOND_ORDER;
}

void ties_add_initial_value(tie_vector *ties, const struct type *type, const uint8_t *bytes,
			    size_t size)
{
	for (size = MIN(size, type->size); size && !bytes[size - 1];)
		size--;
	if (size && type_can_be_reordered(type) && size > type->members->size)
		vector_push(ties, { type->identity, 0, size, BOND_ORDER });
	for (size_t i = 0; i < type->member_count && type->members[i].offset < size; i++)
		ties_add_initial_value(ties, type->members[i].type, bytes + type->members[i].offset,
				       size - type->members[i].offset);
	if (type->kind != TYPE_ARRAY || !type->element->depth)
		return;
	for (size_t at = 0; type->element->size && at < size; at += type->element->size)
		ties_add_initial_value(ties, type->element, bytes + at, size - at);
}

static size_t count_same_members(const struct type *a, const struct type *b, bool by_name)
{
	size_t count = 0;

	for (; count < MIN(a->member_count, b->member_count); count++) {
		const struct member *x = &a->members[count], *y = &b->members[count];

		if (x->offset != y->offset || x->size != y->size ||
		    (by_name && strcmp(x->name, y->name)))
			break;
	}
	return count;
}

static void tie_first_members(tie_vector *ties, struct type *a, struct type *b, size_t count)
{
	if (!count || a->kind != TYPE_STRUCT || b->kind != TYPE_STRUCT || type_same(a, b))
		return;
	uint64_t size = a->members[count - 1].offset + a->members[count - 1].size;

	add_range(ties, a, 0, size, true);
	add_range(ties, b, 0, size, true);
}

static void tie_alternatives(tie_vector *ties, const struct type *type)
{
	for (size_t i = 0; i < type->member_count; i++) {
		struct type *own = type->members[i].type;

		for (size_t j = 0; type->kind == TYPE_UNION && j < MIN(i, MOST_RIVALS); j++)
			tie_first_members(ties, own, type->members[j].type,
					  count_same_members(own, type->members[j].type, false));
		/* One that has a name comes up by itself. */
		if (strstr(type_element(own)->name, "(anonymous"))
			tie_alternatives(ties, type_element(own));
	}
}

/* As words in a dictionary, so that a struct comes right before those that extend it. */
static int compare_member_lists(const void *left, const void *right)
{
	const struct type *a = *(struct type *const *)left, *b = *(struct type *const *)right;
	size_t same = count_same_members(a, b, true);

	if (same == MIN(a->member_count, b->member_count))
		return COMPARE(a->member_count, b->member_count);
	const struct member *x = &a->members[same], *y = &b->members[same];

	return strcmp(x->name, y->name) ?: COMPARE(x->offset, y->offset) ?: COMPARE(x->size, y->size);
}

void ties_add_shared_starts(tie_vector *ties, type_vector *types)
{
	vector_sort(types, compare_member_lists);
	for (size_t i = 0; i < types->count; i++) {
		struct type *header = types->at[i];
		size_t count = header->member_count;

		tie_alternatives(ties, header);
		for (size_t j = i + 1; count > 1 && j < types->count &&
				       count_same_members(header, types->at[j], true) == count;
		     j++)
			/* Namesakes are one struct that two files declare. */
			if (types->at[j]->member_count > count ||
			    !strcmp(header->name, types->at[j]->name))
				tie_first_members(ties, header, types->at[j], count);
	}
}

static int compare_ties(const void *left, const void *right)
{
	const struct tie *a = left, *b = right;

	return COMPARE(a->identity, b->identity) ?: COMPARE(a->bond, b->bond) ?: COMPARE(a->start, b->start);
}

void ties_merge(tie_vector *ties)
{
	size_t kept = 0;

	vector_sort(ties, compare_ties);
	vector_each(tie, ties) {
		struct tie *last = kept ? &ties->at[kept - 1] : NULL;

		if (last && last->identity == tie->identity && last->bond == tie->bond &&
		    tie->start <= last->end)
			last->end = MAX(last->end, tie->end);
		else
			ties->at[kept++] = *tie;
	}
	ties->count = kept;
}
