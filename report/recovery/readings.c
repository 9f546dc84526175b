/* Applies facts to an access, and chooses among them. */
#include "report/recovery/readings.h"

#include "common/base/cleanup.h"

enum {
	SMALLEST_VECTOR = 16
};

static bool fits_bytes(const struct fact *fact, struct access_shape shape)
{
	if (shape.value_class == CLASS_FLOAT)
		return false;
	/* No struct's member would be misaligned. */
	if (fact->stride == 1 && shape.size && fact->position % shape.size)
		return true;
	return shape.size == 1 || fact->flags & FACT_CURSOR ||
	       (fact->stride <= shape.size && (fact->via || shape.size >= SMALLEST_VECTOR));
}

static bool fits_scalar(const struct fact *fact, struct access_shape shape,
			const struct reading *reading)
{
	uint64_t size = fact->type->size;
	bool is_pointer = fact->type->kind == TYPE_POINTER;

	if (shape.size == size &&
	    shape.value_class == (fact->type->kind == TYPE_FLOAT ? CLASS_INTEGER : CLASS_FLOAT))
		return false;
	/* One whole scalar, or several at once. */
	if (shape.size >= size)
		return !reading->spot.offset &&
		       (shape.size == size || shape.size >= SMALLEST_VECTOR || !is_pointer);
	/* Part of one. With BTF, the elements may well have been cast to structs. */
	if (fact->flags & FACT_IN_ARRAY && fact->type->hides_casts)
		return false;
	return !reading->by_neighbour &&
	       !(fact->flags & FACT_IN_ARRAY && (is_pointer || reading->spot.offset % shape.size));
}

/* Gives the rule by which the fact doesn't fit the access, or RULE_NONE if it fits. */
static enum rule read_scalar(const struct fact *fact, struct access_shape shape,
			     struct reading *reading)
{
	int64_t size = fact->type->size;

	reading->by_neighbour = fact->stride || fact->position < 0 || fact->position >= size;
	reading->spot.offset = floor_modulo(fact->position, size);
	if (fact->flags & FACT_GUESSED && shape.size != size)
		return RULE_WRONG_SCALAR;
	if (fact->flags & FACT_ALONE)
		return reading->by_neighbour ? RULE_NO_MEMBER : RULE_NONE;
	if (fact->type->is_byte)
		return fits_bytes(fact, shape) ? RULE_NONE : RULE_WIDE_BYTES;
	if (may_be_lone_member(fact->flags))
		return reading->by_neighbour ? RULE_LONE_MEMBER : RULE_NONE;
	return fits_scalar(fact, shape, reading) ? RULE_NONE : RULE_WRONG_SCALAR;
}

static bool suggests_cast(const struct fact *fact, struct access_shape shape)
{
	struct spot spot = { fact->type, fact->position, true };

	/* Past a last array of one element may lie the rest of a struct that holds this one. */
	if (fact->position >= (int64_t)fact->type->size)
		return layout_flexible_start(fact->type, true) < 0;
	/* A pointer with a tag in its low bits leads to another type. */
	return !fact->stride && shape.size <= 8 && fact->position % MIN(shape.size, 4) &&
	       layout_fit(spot, shape) == FIT_WIDE;
}

/* A stride as large as the type can't be that of an array inside it. */
static bool steps_out(const struct fact *fact)
{
	return fact->stride >= fact->type->size && layout_flexible_start(fact->type, false) < 0;
}

/* Any access that covers a bitfield fits that exactly, even if it takes other members too. */
static bool mixes_bitfields(struct spot spot, struct access_shape shape)
{
	AUTO_VECTOR member_hit_vector hits = { 0 };
	size_t bitfields = 0;

	layout_members_hit(spot, shape, &hits);
	vector_each(hit, &hits)
		bitfields += hit->member->bit_size != 0;
	return bitfields && bitfields < hits.count;
}

static enum rule read_members(const struct fact *fact, struct access_shape shape, struct spot spot)
{
	enum fit fit = spot.offset < 0 ? FIT_NONE : layout_fit(spot, shape);

	if (!fit ||
	    (fact->flags & FACT_GUESSED && (fit != FIT_EXACT || mixes_bitfields(spot, shape))))
		return RULE_NO_MEMBER;
	/* Copies by vector registers overlap where they please. */
	if (fit == FIT_WIDE && shape.size <= 8 && !(fact->flags & FACT_ALONE) &&
	    layout_cuts_scalar(spot, shape))
		return RULE_CUT_MEMBER;
	return RULE_NONE;
}

/* As read_scalar(), for any type. */
static enum rule read_any(const struct fact *fact, struct access_shape shape, struct reading *ret)
{
	struct type *type = fact->type;
	int64_t start;

	*ret = (struct reading){ { type, fact->position, true },
				 fact->via,
				 .attested = fact->flags & FACT_ATTESTED,
				 .in_array = fact->flags & FACT_IN_ARRAY,
				 .is_guess = fact->flags & FACT_GUESSED };
	if ((!type->size && layout_flexible_start(type, false) < 0) || type->kind == TYPE_OPAQUE ||
	    type->kind == TYPE_FUNCTION)
		return RULE_NO_MEMBER;
	if (!type_is_aggregate(type))
		return read_scalar(fact, shape, ret);
	if (type->hides_casts && suggests_cast(fact, shape))
		return RULE_HIDDEN_CAST;
	ret->stride = fact->stride;
	if (fact->flags & FACT_TWO_WAY) {
		ret->alternative = fact->stride;
		if (!layout_fit((struct spot){ type, fact->position + fact->stride, true }, shape))
			return RULE_NO_MEMBER;
	} else if (fact->stride &&
		   (steps_out(fact) ||
		    !layout_find_array(type, fact->stride, &ret->spot.offset, &start))) {
		return RULE_STRAY_INDEX;
	}
	return read_members(fact, shape, ret->spot);
}

bool fact_read(const struct fact *fact, struct access_shape shape, struct reading *ret)
{
	return read_any(fact, shape, ret) == RULE_NONE;
}

static bool contains(const struct reading *outer, const struct reading *inner)
{
	struct spot start = { outer->spot.type, outer->spot.offset - inner->spot.offset, true };

	return layout_holds(start, inner->spot.type);
}

bool readings_agree(const struct reading *a, const struct reading *b)
{
	return contains(a, b) || contains(b, a) || layout_is_storage(a->spot) ||
	       layout_is_storage(b->spot) || a->spot.type->is_byte || b->spot.type->is_byte;
}

static int scalar_rank(const struct reading *reading)
{
	return 4 * !reading->spot.type->is_byte + 2 * (reading->via != NULL) + reading->attested;
}

static bool has_array_of(const struct type *type, const struct type *element)
{
	if (type->kind == TYPE_ARRAY && type_same(type_element(type->element), element))
		return true;
	for (size_t i = 0; i < type->member_count; i++)
		if (has_array_of(type->members[i].type, element))
			return true;
	return false;
}

/* A union may have a real member beside its bytes, as a pool's item has a link to the next. */
static bool is_storage(const struct reading *reading, struct access_shape shape)
{
	return layout_is_storage(reading->spot) &&
	       (shape.size == 1 || layout_fit(reading->spot, shape) != FIT_EXACT);
}

/* The rule by which `a` wins over `b`, or RULE_NONE. Of two equals, the earlier wins. */
static enum rule outranks(const struct reading *a, const struct reading *b,
			  struct access_shape shape)
{
	const struct type *mine = a->spot.type, *theirs = b->spot.type;

	if (type_is_aggregate(mine) != type_is_aggregate(theirs))
		return type_is_aggregate(mine) ? RULE_OUTER_TYPE : RULE_NONE;
	if (!type_is_aggregate(mine)) {
		int lead = scalar_rank(a) - scalar_rank(b);

		return lead > 0 || (!lead && a < b) ? RULE_BEST_SCALAR : RULE_NONE;
	}
	if (contains(a, b))
		return !type_same(mine, theirs) || a < b ? RULE_OUTER_TYPE : RULE_NONE;
	if (contains(b, a))
		return RULE_NONE;
	if (b->in_array && has_array_of(mine, theirs))
		return RULE_OUTER_TYPE;
	if (is_storage(b, shape) && !is_storage(a, shape))
		return RULE_NOT_STORAGE;
	if (layout_fit(b->spot, shape) == FIT_INSIDE && layout_fit(a->spot, shape) == FIT_EXACT &&
	    !is_storage(a, shape))
		return RULE_EXACT_FIT;
	return RULE_NONE;
}

/* The largest of `all` that every rival contains, or NULL. */
static const struct reading *common_part(const struct reading *all, size_t count,
					 const struct reading **rivals, size_t rival_count)
{
	const struct reading *best = NULL;

	for (const struct reading *part = all; part < all + count; part++) {
		bool shared = type_is_aggregate(part->spot.type);

		for (size_t i = 0; i < rival_count; i++)
			shared &= contains(rivals[i], part);
		if (shared && (!best || contains(part, best)))
			best = part;
	}
	return best;
}

static const struct reading *only_attested(const struct reading **rivals, size_t count)
{
	const struct reading *found = NULL;

	for (size_t i = 0; i < count; i++) {
		if (rivals[i]->attested && found)
			return NULL;
		if (rivals[i]->attested)
			found = rivals[i];
	}
	return found;
}

/* Whether an index has led out of a member, and the struct that holds it explains the access. */
static bool has_left_member(const struct fact_set *set, const struct fact *inner,
			    struct access_shape shape)
{
	struct reading unused;

	each_fact(outer, set)
		if (inner->stride && outer->type->size > inner->type->size &&
		    (uint64_t)inner->position >= inner->type->size &&
		    layout_holds(
			    (struct spot){ outer->type, outer->position - inner->position, false },
			    inner->type) &&
		    fact_read(outer, shape, &unused))
			return true;
	return false;
}

/* As in union item { union item *next; char bytes[N]; }. */
static bool is_free_list_item(const struct fact *fact)
{
	if (fact->type->kind != TYPE_UNION || fact->flags & FACT_ALONE)
		return false;
	const struct type *next = layout_pointer_at((struct spot){ .type = fact->type }).pointee;

	return next && type_same(next, fact->type);
}

/* Whether a struct that is no part of `host` starts in one of its arrays of bytes. */
static bool has_tenant(const struct fact_set *set, const struct fact *host)
{
	each_fact(tenant, set) {
		struct spot start = { host->type, host->position - tenant->position, true };

		if (tenant != host && type_is_aggregate(tenant->type) && !tenant->stride &&
		    tenant->position >= 0 && layout_is_storage(start) &&
		    !layout_holds(start, tenant->type) &&
		    !layout_is_storage((struct spot){ tenant->type, 0, true }))
			return true;
	}
	return false;
}

static bool is_mere_storage(const struct fact_set *set, const struct fact *fact,
			    const struct reading *reading, struct access_shape shape)
{
	return type_is_aggregate(fact->type) && !fact->stride &&
	       ((shape.size > 1 && is_free_list_item(fact)) || has_tenant(set, fact)) &&
	       is_storage(reading, shape);
}

static void mark_cursors(struct fact_set *set)
{
	bool moves = false;

	each_fact(fact, set)
		moves |= fact->type->is_byte && fact->stride == 1;
	each_fact(fact, set)
		if (moves && fact->type->is_byte && !fact->stride && !fact->position &&
		    fact->flags & FACT_ATTESTED)
			fact->flags |= FACT_CURSOR;
}

/* RULE_NEIGHBOUR_MEMBER */
static void find_arrays(struct fact_set *set)
{
	each_fact(outer, set) {
		uint64_t size = outer->type->size;

		if (!type_is_aggregate(outer->type) || (uint64_t)outer->position < size ||
		    outer->stride ||
		    outer->flags & (FACT_ALONE | FACT_MAY_BE_MEMBER | FACT_GUESSED) ||
		    layout_flexible_start(outer->type, false) >= 0)
			continue;
		each_fact(inner, set) {
			if (!type_is_aggregate(inner->type) || inner->stride ||
			    inner->type->size >= size ||
			    (uint64_t)inner->position >= inner->type->size ||
			    !layout_holds(
				    (struct spot){
					    outer->type,
					    floor_modulo(outer->position - inner->position, size),
					    false },
				    inner->type))
				continue;
			*outer = fact_make(outer->type, outer->position,
					   outer->flags | FACT_IN_ARRAY);
			set->rules |= rule_bit(RULE_NEIGHBOUR_MEMBER);
			break;
		}
	}
}

enum choice fact_set_choose(struct fact_set *set, struct access_shape shape, struct reading *ret)
{
	struct reading all[MOST_FACTS];
	const struct reading *rivals[MOST_FACTS];
	size_t count = 0, rival_count = 0;

	mark_cursors(set);
	find_arrays(set);
	each_fact(fact, set) {
		enum rule misfit = read_any(fact, shape, &all[count]);

		if (!misfit && has_left_member(set, fact, shape))
			misfit = RULE_OUTER_TYPE;
		if (!misfit && is_mere_storage(set, fact, &all[count], shape))
			misfit = RULE_NOT_STORAGE;
		if (misfit)
			set->rules |= rule_bit(misfit);
		else if (all[count++].stride && !(fact->flags & FACT_TWO_WAY))
			set->rules |= rule_bit(RULE_INNER_ARRAY);
	}
	for (size_t i = 0; i < count; i++) {
		enum rule lost_by = RULE_NONE;

		for (size_t j = 0; j < count && !lost_by; j++)
			lost_by = j == i ? RULE_NONE : outranks(&all[j], &all[i], shape);
		if (lost_by)
			set->rules |= rule_bit(lost_by);
		else
			rivals[rival_count++] = &all[i];
	}
	if (!rival_count)
		return count ? CHOICE_AMBIGUOUS : CHOICE_NONE;
	const struct reading *chosen = rivals[0];

	if (rival_count > 1) {
		const struct reading *shared = common_part(all, count, rivals, rival_count);

		chosen = shared ?: only_attested(rivals, rival_count);
		if (!chosen)
			return CHOICE_AMBIGUOUS;
		set->rules |= rule_bit(shared ? RULE_SHARED_PART : RULE_STATED_HERE);
	}
	*ret = *chosen;
	return CHOICE_MADE;
}
