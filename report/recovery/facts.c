#include "report/recovery/facts.h"

#include "common/base/cleanup.h"

struct fact fact_make(struct type *type, int64_t position, uint32_t flags)
{
	for (; type->kind == TYPE_ARRAY; type = type->element)
		flags = (flags & ~FACT_ALONE) | FACT_IN_ARRAY;
	if (flags & FACT_IN_ARRAY && type->size)
		position = floor_modulo(position, type->size);
	return (struct fact){ .type = type, .position = position, .flags = flags };
}

struct fact fact_from_pointer(const struct loaded_pointer *pointer)
{
	return fact_make(pointer->pointee, pointer->past_end ? pointer->pointee->size : 0,
			 pointer->to_array ? FACT_IN_ARRAY : 0);
}

/* Whether steps of `stride` from the fact's address go from one object to the next. */
static bool steps_over_whole_objects(const struct fact *fact, uint64_t stride, rule_set *rules)
{
	const struct type *type = fact->type;

	if (!type->size || stride % type->size || fact->flags & FACT_ALONE ||
	    layout_flexible_start(type, true) >= 0)
		return false;
	if (may_be_lone_member(fact->flags) &&
	    (stride != type->size || fact->position >= (int64_t)type->size ||
	     fact->position < -(int64_t)type->size)) {
		*rules |= rule_bit(RULE_LONE_MEMBER);
		return false;
	}
	/* A last array of one element is often the old way to write a flexible one. */
	int64_t tail = layout_flexible_start(type, false);

	return tail < 0 || fact->position < tail;
}

struct fact fact_moved(struct fact fact, int64_t distance, uint64_t stride, rule_set *rules)
{
	fact.position += distance;
	if (fact.type->is_byte && fact.stride == 1 && stride == 1)
		fact.flags |= FACT_CURSOR;
	if (stride)
		fact.flags &= ~FACT_TWO_WAY;
	fact.stride = gcd(fact.stride, stride > UINT32_MAX ? 1 : stride);
	/* Bytes keep their stride, which can show that they are really something larger. */
	if (fact.stride && !(fact.flags & FACT_TWO_WAY) && !fact.type->is_byte &&
	    steps_over_whole_objects(&fact, fact.stride, rules)) {
		*rules |= rule_bit(RULE_ARRAY_STEP);
		fact.stride = 0;
		fact.flags |= FACT_IN_ARRAY;
	}
	if (fact.flags & FACT_IN_ARRAY && fact.type->size)
		fact.position = floor_modulo(fact.position, fact.type->size);
	return fact;
}

struct fact fact_forked(struct fact fact, uint64_t distance, rule_set *rules)
{
	if (fact.stride || !type_is_aggregate(fact.type) || distance >= fact.type->size)
		return fact_moved(fact, 0, distance, rules);
	*rules |= rule_bit(RULE_EITHER_MEMBER);
	fact.stride = distance;
	fact.flags |= FACT_TWO_WAY;
	return fact;
}

/* type_same() takes all pointers for one type, but `long *` and `char **` must stay apart. */
static bool same_subject(const struct fact *a, const struct fact *b)
{
	return type_same(a->type, b->type) &&
	       (a->type->kind != TYPE_POINTER || !strcmp(a->type->name, b->type->name));
}

static bool are_in_one_array(const struct fact *a, const struct fact *b)
{
	uint32_t flags = a->flags | b->flags;

	return a->type->size && !((a->position - b->position) % (int64_t)a->type->size) &&
	       (flags & FACT_IN_ARRAY || !type_is_aggregate(a->type)) && !(flags & FACT_ALONE) &&
	       layout_flexible_start(b->type, false) < 0 && !may_be_lone_member(flags);
}

static size_t least_useful(const struct fact_set *set)
{
	size_t least = 0;

	for (size_t i = 1; i < set->count; i++)
		if (set->at[i].type->size < set->at[least].type->size)
			least = i;
	return least;
}

void fact_set_add(struct fact_set *set, struct fact fact)
{
	each_fact(known, set) {
		if (!same_subject(known, &fact) || known->stride != fact.stride ||
		    (known->flags ^ fact.flags) & FACT_TWO_WAY)
			continue;
		if (known->position != fact.position) {
			if (!are_in_one_array(known, &fact))
				continue;
			if (!((known->flags | fact.flags) & FACT_IN_ARRAY))
				set->rules |= rule_bit(RULE_SCALAR_ARRAY);
			fact.flags |= FACT_IN_ARRAY;
		}
		known->flags =
			((known->flags | fact.flags) & ~(FACT_MAY_BE_MEMBER | FACT_GUESSED)) |
			(known->flags & fact.flags);
		known->via = known->via ?: fact.via;
		*known = fact_moved(*known, 0, 0, &set->rules);
		return;
	}
	if (set->count < MOST_FACTS)
		set->at[set->count++] = fact;
	else if (set->at[least_useful(set)].type->size < fact.type->size)
		set->at[least_useful(set)] = fact;
}

void fact_set_add_by(struct fact_set *set, struct fact fact, enum rule rule)
{
	set->rules |= rule_bit(rule);
	fact_set_add(set, fact);
}

void fact_set_add_moved(struct fact_set *set, const struct fact_set *more, int64_t distance,
			uint64_t stride)
{
	set->rules |= more->rules;
	each_fact(fact, more)
		fact_set_add(set, fact_moved(*fact, distance, stride, &set->rules));
}

void fact_set_drop_guesses(struct fact_set *set)
{
	size_t kept = 0;

	each_fact(fact, set)
		if (!(fact->flags & FACT_GUESSED))
			set->at[kept++] = *fact;
	set->count = kept ?: set->count;
}

bool fact_set_equal(const struct fact_set *a, const struct fact_set *b)
{
	return a->count == b->count && !memcmp(a->at, b->at, a->count * sizeof(*a->at));
}

/* For two positions in one array inside the type, as in `c ? &t->slots[i] : &t->slots[0]`. */
static bool meet_in_inner_array(const struct fact *a, const struct fact *b, struct fact *met)
{
	uint64_t stride = gcd(gcd(a->stride, b->stride), magnitude(a->position - b->position));
	int64_t offset = a->position, other_offset = b->position, start, other_start;
	int64_t tail = layout_flexible_start(a->type, false);

	if (stride > UINT32_MAX || !layout_find_array(a->type, stride, &offset, &start))
		return false;
	/* A position just before the array counts only if it has a stride, as &slots[i - 1] has. */
	if (!layout_find_array(a->type, stride, &other_offset, &other_start) ||
	    start != other_start || (!a->stride && a->position < start && start != tail) ||
	    (!b->stride && !a->stride && MAX(a->position, b->position) < start))
		return false;
	met->position = offset;
	met->stride = stride;
	met->flags &= ~FACT_TWO_WAY;
	return true;
}

static bool meet_same_type(const struct fact *a, const struct fact *b, bool in_loop,
			   struct fact *met, rule_set *rules)
{
	uint64_t distance = magnitude(a->position - b->position), size = a->type->size;
	uint64_t stride = gcd(gcd(a->stride, b->stride), distance);
	bool exact = !a->stride && !b->stride;

	*met = *a;
	met->via = a->via == b->via ? a->via : NULL;
	met->flags = (a->flags & b->flags & (FACT_ALONE | FACT_TWO_WAY)) |
		     ((a->flags | b->flags) & (FACT_IN_ARRAY | FACT_MAY_BE_MEMBER | FACT_GUESSED));
	if (!distance && a->stride == b->stride)
		return true;
	/* As in records[i].corners[k], where the index into the inner array hides the step. */
	if (in_loop && a->stride && a->stride == b->stride && type_is_aggregate(a->type) &&
	    (uint64_t)a->position < size && steps_over_whole_objects(met, distance, rules)) {
		*rules |= rule_bit(RULE_ARRAY_STEP);
		met->flags |= FACT_IN_ARRAY;
	}
	if (steps_over_whole_objects(met, stride, rules) && type_is_aggregate(a->type) &&
	    !(met->flags & FACT_IN_ARRAY)) {
		/* Only a loop that starts at the object shows an array. One that starts further
		 * off walks a payload, of which the object is the header. */
		if (!in_loop || magnitude(a->position) > stride)
			return false;
	} else if (type_is_aggregate(a->type) && !in_loop && exact && distance < size) {
		met->position = MIN(a->position, b->position);
		*met = fact_forked(*met, distance, rules);
		return true;
	} else if (type_is_aggregate(a->type) && !in_loop && (!size || stride % size)) {
		return meet_in_inner_array(a, b, met);
	}
	*met = fact_moved(*met, 0, stride, rules);
	return true;
}

/* Whether `outer` implies `inner`. */
static bool implies(const struct fact *outer, const struct fact *inner)
{
	int64_t position = outer->position, start;

	if (inner->stride || outer->flags & FACT_TWO_WAY ||
	    (outer->stride && !layout_find_array(outer->type, outer->stride, &position, &start)))
		return false;
	return layout_holds((struct spot){ outer->type, position - inner->position, true },
			    inner->type) &&
	       (inner->type->kind != TYPE_POINTER || outer->type->kind != TYPE_POINTER);
}

static bool meet_one(const struct fact *fact, const struct fact_set *other, bool in_loop,
		     struct fact *met, rule_set *rules)
{
	each_fact(rival, other)
		if (same_subject(fact, rival) && meet_same_type(fact, rival, in_loop, met, rules))
			return true;
	each_fact(rival, other) {
		if (implies(rival, fact)) {
			*rules |= rule_bit(RULE_COMMON_BASE);
			*met = *fact;
			met->flags &= FACT_IN_ARRAY | FACT_MAY_BE_MEMBER | FACT_GUESSED;
			met->flags |= rival->flags & FACT_GUESSED;
			return true;
		}
	}
	return false;
}

/* Turns "8 bytes into a task" into "0 bytes into a link", if just that member is there. */
static bool narrowed(const struct fact *fact, struct fact *inner)
{
	AUTO_VECTOR member_hit_vector hits = { 0 };
	int64_t position = fact->position, start;

	if (fact->type->kind != TYPE_STRUCT || fact->flags & FACT_TWO_WAY ||
	    (fact->stride && !layout_find_array(fact->type, fact->stride, &position, &start)))
		return false;
	layout_members_hit((struct spot){ fact->type, position, true },
			   (struct access_shape){ .size = 1 }, &hits);
	if (hits.count != 1 || hits.at->member->bit_size || hits.at->spot.type->kind == TYPE_OPAQUE)
		return false;
	*inner = fact_make(hits.at->spot.type, hits.at->spot.offset,
			   hits.at->member->type->kind == TYPE_ARRAY
				   ? FACT_IN_ARRAY
				   : fact->flags & FACT_MAY_BE_MEMBER);
	inner->flags |= fact->flags & FACT_GUESSED;
	return true;
}

/* `only_implied` is for the second direction, which skips the types that the first has met. */
static void meet_each(const struct fact_set *from, const struct fact_set *other, bool in_loop,
		      bool only_implied, struct fact_set *out)
{
	each_fact(fact, from) {
		struct fact candidate = *fact, met;
		bool done = false;

		each_fact(rival, other)
			done |= only_implied && same_subject(fact, rival);
		/* Two derived types may still have a base in common. */
		while (!done && !meet_one(&candidate, other, in_loop, &met, &out->rules))
			done = only_implied || !narrowed(&candidate, &candidate);
		if (!done)
			fact_set_add(out, met);
	}
}

void fact_set_meet(struct fact_set *set, const struct fact_set *other, bool in_loop)
{
	struct fact_set met = { .rules = set->rules | other->rules };

	meet_each(set, other, in_loop, false, &met);
	meet_each(other, set, in_loop, true, &met);
	if (met.count < MAX(set->count, other->count))
		met.rules |= rule_bit(RULE_PATHS_DIFFER);
	*set = met;
}
