#include "report/debuginfo/types/layout.h"

#include "common/base/cleanup.h"

/* Compilers fold a[i - 1] into a displacement that lies before the array. */
enum {
	ELEMENTS_OF_REACH = 4
};

static bool is_unbounded(struct spot spot)
{
	return spot.at_end && layout_flexible_start(spot.type, false) >= 0;
}

static bool overlaps(struct spot spot, uint64_t size, uint32_t access_size)
{
	return spot.offset + access_size > 0 && (spot.offset < (int64_t)size || is_unbounded(spot));
}

static struct spot inside_member(struct spot outer, const struct member *member)
{
	const struct type *type = outer.type;
	bool is_last = type->kind == TYPE_UNION || member == &type->members[type->member_count - 1];

	return (struct spot){ member->type, outer.offset - member->offset,
			      outer.at_end && is_last };
}

static struct spot inside_element(struct spot array)
{
	struct type *element = type_element(array.type);

	return (struct spot){ element,
			      array.offset < 0 || !element->size
				      ? array.offset
				      : array.offset % (int64_t)element->size,
			      false };
}

/* Members are sorted, so those that end before the access can mostly be skipped unseen. */
static const struct member *first_candidate(struct spot spot)
{
	const struct type *type = spot.type;
	struct {
		const struct member *at;
		size_t count;
	} members = { type->members, type->member_count };

	if (type->kind == TYPE_UNION || members.count < 32)
		return type->members;
	size_t after =
		vector_partition_point(member, &members, (int64_t)member->offset <= spot.offset);

	return type->members + (after > 16 ? after - 16 : 0);
}

#define each_member_near(member, spot, access_size)                                                \
	for (const struct member *member = first_candidate(spot);                                  \
	     member && member < (spot).type->members + (spot).type->member_count &&                \
	     (int64_t)member->offset < (spot).offset + (access_size);                              \
	     member++)

static enum fit bitfield_fit(const struct member *member, int64_t offset, struct access_shape shape)
{
	int64_t first = member->bit_offset - 8 * offset, end = first + member->bit_size;

	first = MAX(first, 0);
	end = MIN(end, 8 * (int64_t)shape.size);
	if (first >= end)
		return FIT_NONE;
	if (shape.size > 8)
		return FIT_WIDE;
	uint64_t covered = UINT64_MAX >> (64 - (end - first)) << first;

	return !shape.bits || shape.bits & covered ? FIT_EXACT : FIT_NONE;
}

static enum fit member_fit(struct spot outer, const struct member *member,
			   struct access_shape shape)
{
	struct spot spot = inside_member(outer, member);

	if (member->bit_size)
		return bitfield_fit(member, spot.offset, shape);
	if (member->type->kind == TYPE_OPAQUE)
		return overlaps(spot, member->size, shape.size) ? FIT_WIDE : FIT_NONE;
	return layout_fit(spot, shape);
}

static enum fit aggregate_fit(struct spot spot, struct access_shape shape)
{
	enum fit best = FIT_NONE;

	each_member_near(member, spot, shape.size) {
		enum fit fit = member_fit(spot, member, shape);

		best = MAX(best, fit);
	}
	return best;
}

static bool runs_into_next_element(struct spot array, struct access_shape shape)
{
	struct spot element = inside_element(array);
	int64_t size = element.type->size;

	return element.offset + shape.size > size && element.offset > 0 &&
	       (array.offset - element.offset + size < (int64_t)array.type->size ||
		is_unbounded(array));
}

enum fit layout_fit(struct spot spot, struct access_shape shape)
{
	const struct type *type = spot.type;

	if (!overlaps(spot, type->size, shape.size) || type->kind == TYPE_FUNCTION)
		return FIT_NONE;
	if (type_is_aggregate(type))
		return aggregate_fit(spot, shape);
	if (type->kind == TYPE_ARRAY) {
		enum fit fit = layout_fit(inside_element(spot), shape);

		return fit ?: runs_into_next_element(spot, shape) ? FIT_WIDE : FIT_NONE;
	}
	if (spot.offset < 0 || spot.offset + shape.size > (int64_t)type->size)
		return FIT_WIDE;
	/* A long double has ten bytes of data in sixteen. */
	if (shape.size != type->size && shape.size != 10)
		return FIT_INSIDE;
	return shape.value_class == (type->kind == TYPE_FLOAT ? CLASS_INTEGER : CLASS_FLOAT)
		       ? FIT_SIZE
		       : FIT_EXACT;
}

/* For (int)u.wide, compilers load only the low bytes. */
static bool may_be_narrowed(struct spot spot, struct access_shape shape)
{
	if (!shape.only_loads || shape.value_class == CLASS_FLOAT)
		return false;
	each_member_near(member, spot, 1)
		if (!member->bit_size && may_be_narrowed(inside_member(spot, member), shape))
			return true;
	return !spot.offset && spot.type->kind == TYPE_INTEGER && shape.size < spot.type->size;
}

/* Compilers copy a struct by words, each of which may take several of its members whole. */
static bool may_be_copied(struct spot spot, struct access_shape shape)
{
	return spot.type->kind == TYPE_STRUCT && shape.size == 8 &&
	       shape.value_class == CLASS_ANY && !shape.bits && spot.offset >= 0 &&
	       spot.offset + shape.size <= (int64_t)spot.type->size &&
	       layout_fit(spot, shape) == FIT_WIDE && !layout_is_storage(spot) &&
	       !layout_cuts_scalar(spot, shape);
}

static void add_hits(struct spot spot, const struct member *member, struct access_shape shape,
		     enum fit needed, member_hit_vector *hits)
{
	struct spot inner = inside_member(spot, member);

	if (member_fit(spot, member, shape) < needed &&
	    (member->bit_size || !(may_be_narrowed(inner, shape) || may_be_copied(inner, shape))))
		return;
	if (member->type->kind != TYPE_ARRAY) {
		vector_push(hits, { member, inner });
		return;
	}
	struct spot element = inside_element(inner);

	vector_push(hits, { member, element });
	if (runs_into_next_element(inner, shape))
		vector_push(hits, { member,
				    { element.type, element.offset - element.type->size, false } });
}

void layout_members_hit(struct spot spot, struct access_shape shape, member_hit_vector *hits)
{
	enum fit needed = spot.type->kind == TYPE_UNION ? aggregate_fit(spot, shape) : FIT_WIDE;
	struct spot next = { spot.type, spot.offset - (int64_t)spot.type->size, false };

	/* Part of a wider scalar is no likelier than several narrower ones. */
	if (needed <= FIT_INSIDE)
		needed = FIT_WIDE;
	if (shape.wraps_at && shape.wraps_at == spot.type->size) {
		for (size_t i = 0; i < spot.type->member_count; i++) {
			size_t before = hits->count;

			add_hits(spot, &spot.type->members[i], shape, needed, hits);
			if (hits->count == before)
				add_hits(next, &spot.type->members[i], shape, needed, hits);
		}
		return;
	}
	each_member_near(member, spot, shape.size)
		add_hits(spot, member, shape, needed, hits);
}

bool layout_cuts_scalar(struct spot spot, struct access_shape shape)
{
	AUTO_VECTOR member_hit_vector hits = { 0 };
	int64_t end = spot.offset + shape.size, size = spot.type->size;
	size_t cut = 0;

	if (!type_is_aggregate(spot.type))
		return spot.type->kind != TYPE_OPAQUE &&
		       ((spot.offset < 0 && end < size) || (spot.offset > 0 && end > size));
	layout_members_hit(spot, shape, &hits);
	vector_each(hit, &hits)
		cut += !hit->member->bit_size && layout_cuts_scalar(hit->spot, shape);
	return cut && (spot.type->kind != TYPE_UNION || cut == hits.count);
}

/* Whether `test` holds at any depth of what lies at the spot. */
static bool any_level(struct spot spot, bool (*test)(struct spot, const struct type *),
		      const struct type *other)
{
	if (!overlaps(spot, spot.type->size, 1))
		return false;
	if (test(spot, other))
		return true;
	if (spot.type->kind == TYPE_ARRAY)
		return any_level(inside_element(spot), test, other);
	each_member_near(member, spot, 1)
		if (!member->bit_size && any_level(inside_member(spot, member), test, other))
			return true;
	return false;
}

static bool starts_here(struct spot spot, const struct type *inner)
{
	return !spot.offset && type_same(spot.type, inner);
}

bool layout_holds(struct spot spot, const struct type *inner)
{
	return any_level(spot, starts_here, inner);
}

static bool is_void_pointer(struct spot spot, const struct type *unused)
{
	(void)unused;
	return spot.type->kind == TYPE_POINTER && !spot.offset && !type_pointee(spot.type);
}

bool layout_is_void_pointer(struct spot spot)
{
	return any_level(spot, is_void_pointer, NULL);
}

static bool is_byte_array(struct spot spot, const struct type *unused)
{
	(void)unused;
	return spot.type->kind == TYPE_ARRAY && type_element(spot.type)->is_byte;
}

bool layout_is_storage(struct spot spot)
{
	return any_level(spot, is_byte_array, NULL);
}

int64_t layout_flexible_start(const struct type *type, bool strict)
{
	int64_t start = 0;

	for (; type->kind == TYPE_STRUCT && type->member_count;
	     type = type->members[type->member_count - 1].type)
		start += type->members[type->member_count - 1].offset;
	return type->kind == TYPE_ARRAY && type->count <= !strict ? start : -1;
}

struct array_search {
	uint64_t stride;
	int64_t position;
	struct array_match {
		size_t count;
		int64_t start;
		int64_t offset;
	} at_first, within,
		near; /* by where the position is: in the first element, a later one, or outside */
};

static void find_arrays(struct array_search *search, struct spot spot);

static void consider_array(struct array_search *search, struct spot spot)
{
	int64_t size = type_element(spot.type)->size, start = search->position - spot.offset;
	bool inside = overlaps(spot, spot.type->size, 1);

	if (!size)
		return;
	if (search->stride % size) {
		if (inside)
			find_arrays(search, inside_element(spot));
		return;
	}
	if (!inside &&
	    (spot.offset < -ELEMENTS_OF_REACH * size || spot.offset > (int64_t)spot.type->size))
		return;
	struct array_match *match = !inside		 ? &search->near
				    : spot.offset < size ? &search->at_first
							 : &search->within;
	int64_t offset = start + floor_modulo(spot.offset, size);

	/* The alternatives of a union may be the same array to us. */
	if (!match->count || match->start != start || match->offset != offset)
		*match = (struct array_match){ match->count + 1, start, offset };
}

static void find_arrays(struct array_search *search, struct spot spot)
{
	if (spot.type->kind == TYPE_ARRAY) {
		consider_array(search, spot);
		return;
	}
	int64_t reach = ELEMENTS_OF_REACH * search->stride;

	each_member_near(member, spot, reach + 1) {
		struct spot inner = inside_member(spot, member);

		if (inner.offset <= (int64_t)member->size || is_unbounded(inner))
			find_arrays(search, inner);
	}
}

bool layout_find_array(struct type *type, uint64_t stride, int64_t *offset, int64_t *array_start)
{
	struct array_search search = { .stride = stride, .position = *offset };

	find_arrays(&search, (struct spot){ type, *offset, true });
	struct array_match match = search.at_first;

	if (!match.count) {
		match = search.within.count ? search.within : search.near;
		match.count = search.within.count + search.near.count;
	}
	if (match.count != 1)
		return false;
	*offset = match.offset;
	*array_start = match.start;
	return true;
}

/* False if the alternatives of a union point to different things. */
static bool find_pointer(struct spot spot, struct loaded_pointer context, bool *any,
			 struct loaded_pointer *found)
{
	AUTO_VECTOR member_hit_vector hits = { 0 };

	if (spot.type->kind == TYPE_POINTER && !spot.offset) {
		context.pointee = context.pointee ?: type_pointee(spot.type);
		bool agrees = !*any || (found->pointee &&
					type_same_with_name(found->pointee, context.pointee));

		if (!*any)
			*found = context;
		*any = true;
		return agrees;
	}
	if (spot.type->kind == TYPE_ARRAY)
		return find_pointer(inside_element(spot), context, any, found);
	context.to_array |= spot.type->is_sequence;
	context.past_end |= spot.type->points_past_end;
	if (!context.pointee && spot.type->is_sequence)
		context.pointee = type_pointee(spot.type);
	layout_members_hit(spot, (struct access_shape){ .size = 8, .value_class = CLASS_INTEGER },
			   &hits);
	vector_each(hit, &hits) {
		struct loaded_pointer inner = context;

		/* A wrapper such as NonNull or atomic is not the struct that anyone thinks of. */
		if (*hit->member->name && (!inner.owner || spot.type->size > 8)) {
			inner.member = hit->member->name;
			inner.owner = inner.owner && strstr(spot.type->name, "(anonymous")
					      ? inner.owner
					      : spot.type;
		}
		if (!find_pointer(hit->spot, inner, any, found))
			return false;
	}
	return true;
}

struct loaded_pointer layout_pointer_at(struct spot spot)
{
	struct loaded_pointer found = { 0 };
	bool any = false;

	return find_pointer(spot, found, &any, &found) ? found : (struct loaded_pointer){ 0 };
}

/* False if they point to different types, besides void, functions and those of another `size`. */
static bool find_pointee(struct spot spot, uint64_t size, struct type **found)
{
	AUTO_VECTOR member_hit_vector hits = { 0 };
	struct type *pointee =
		spot.type->kind == TYPE_POINTER && !spot.offset ? type_pointee(spot.type) : NULL;

	if (pointee && pointee->kind != TYPE_FUNCTION && (!size || pointee->size == size)) {
		*found = *found ?: pointee;
		return type_same(*found, pointee);
	}
	layout_members_hit(spot, (struct access_shape){ .size = 8, .value_class = CLASS_INTEGER },
			   &hits);
	vector_each(hit, &hits)
		if (!find_pointee(hit->spot, size, found))
			return false;
	return true;
}

struct type *layout_only_struct_pointee(struct spot spot, uint64_t size)
{
	struct type *found = NULL;

	return find_pointee(spot, size, &found) && found && type_is_aggregate(found) ? found : NULL;
}
