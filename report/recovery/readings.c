/* Applies facts to an access, and chooses among them. */
#include "report/recovery/readings.h"

enum {
	SMALLEST_VECTOR = 16
};

static bool read_scalar(const struct fact *fact, struct access_shape shape, struct reading *reading)
{
	int64_t size = fact->type->size;

	reading->by_neighbour = fact->stride || fact->position < 0 || fact->position >= size;
	reading->spot.offset = floor_modulo(fact->position, size);
	if (fact->flags & FACT_ALONE || (may_be_lone_member(fact->flags) && !fact->type->is_byte))
		return !reading->by_neighbour;
	/* Bytes that are read several at a time are often a struct, cast without a trace. */
	if (fact->type->is_byte)
		return shape.value_class != CLASS_FLOAT &&
		       (shape.size == 1 || (fact->stride <= shape.size &&
					    (fact->via || shape.size >= SMALLEST_VECTOR)));
	if (shape.size == size &&
	    shape.value_class == (fact->type->kind == TYPE_FLOAT ? CLASS_INTEGER : CLASS_FLOAT))
		return false;
	if (shape.size >= size)
		return !reading->spot.offset &&
		       (shape.size == size || shape.size >= SMALLEST_VECTOR ||
			fact->type->kind != TYPE_POINTER);
	return !reading->by_neighbour &&
	       !(fact->flags & FACT_IN_ARRAY && reading->spot.offset % shape.size) &&
	       (fact->type->kind != TYPE_POINTER || !(fact->flags & FACT_IN_ARRAY));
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

/* Such a step is through no array inside the type. */
static bool steps_out(const struct fact *fact)
{
	return fact->stride >= fact->type->size && layout_flexible_start(fact->type, false) < 0;
}

bool fact_read(const struct fact *fact, struct access_shape shape, struct reading *ret)
{
	struct type *type = fact->type;
	int64_t start;

	*ret = (struct reading){ { type, fact->position, true },
				 fact->via,
				 .attested = fact->flags & FACT_ATTESTED };
	if (!type->size && layout_flexible_start(type, false) < 0)
		return false;
	if (type->kind == TYPE_OPAQUE || type->kind == TYPE_FUNCTION)
		return false;
	if (!type_is_aggregate(type))
		return read_scalar(fact, shape, ret);
	if (type->hides_casts && suggests_cast(fact, shape))
		return false;
	ret->stride = fact->stride;
	if (fact->flags & FACT_TWO_WAY) {
		ret->alternative = fact->stride;
		if (!layout_fit((struct spot){ type, fact->position + fact->stride, true }, shape))
			return false;
	} else if (fact->stride &&
		   (steps_out(fact) ||
		    !layout_find_array(type, fact->stride, &ret->spot.offset, &start))) {
		return false;
	}
	return ret->spot.offset >= 0 && layout_fit(ret->spot, shape);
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

/* Whether `a` makes `b` needless. Of two equals, the earlier does. */
static bool outranks(const struct reading *a, const struct reading *b)
{
	const struct type *mine = a->spot.type, *theirs = b->spot.type;

	if (!type_is_aggregate(mine) || !type_is_aggregate(theirs)) {
		if (type_is_aggregate(mine) != type_is_aggregate(theirs))
			return type_is_aggregate(mine);
		return scalar_rank(a) > scalar_rank(b) ||
		       (scalar_rank(a) == scalar_rank(b) && a < b);
	}
	if (contains(a, b))
		return !type_same(mine, theirs) || a < b;
	return !contains(b, a) && layout_is_storage(b->spot) && !layout_is_storage(a->spot);
}

/* For rivals that no single reading sums up: the largest part that they all have. */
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

enum choice fact_set_choose(const struct fact_set *set, struct access_shape shape,
			    struct reading *ret)
{
	struct reading all[MOST_FACTS];
	const struct reading *rivals[MOST_FACTS];
	size_t count = 0, rival_count = 0;

	each_fact(fact, set)
		count += fact_read(fact, shape, &all[count]);
	for (size_t i = 0; i < count; i++) {
		bool outranked = false;

		for (size_t j = 0; j < count; j++)
			outranked |= j != i && outranks(&all[j], &all[i]);
		if (!outranked)
			rivals[rival_count++] = &all[i];
	}
	if (!rival_count)
		return count ? CHOICE_AMBIGUOUS : CHOICE_NONE;
	const struct reading *chosen = rival_count == 1 ? rivals[0] : common_part(all, count, rivals, rival_count) ?: only_attested(rivals, rival_count);

	if (!chosen)
		return CHOICE_AMBIGUOUS;
	*ret = *chosen;
	return CHOICE_MADE;
}
