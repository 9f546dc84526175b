/* Finds the memset(), memcpy() and initialisers that the compiler has expanded in place. */
#include "report/recovery/order_search.h"

/* Pieces of one kind through one pointer, with no more than padding between them. */
struct run {
	const struct piece *first;
	const struct piece *end;
	int64_t reach; /* the offset past its last byte */
};

/* If an effect of that kind made `value`, replaces it with the effect's first operand. */
static bool value_before(const struct analysis *analysis, struct value *value,
			 enum effect_kind kind, int factor)
{
	struct root_key key = root_of(analysis, *value)->key;

	if (key.place >= analysis->graph->instructions.count ||
	    key.location >= analysis->arch->register_count)
		return false;
	const struct effect *made = effects_setting(&analysis->effects[key.place], key.location);

	if (!made || made->kind != kind || made->factor != factor || !is_register(made->a))
		return false;
	*value = analysis->values.at[key.place].registers[made->a];
	return true;
}

/*
 * gcc rounds the destination up to a word, and corrects the source and the count:
 *     aligned = (to + 8) & -8; from -= to - aligned; count = (to - aligned + length) >> 3
 */
static void note_string(struct search *s, uint32_t index, uint8_t number, enum access access)
{
	struct analysis *analysis = s->analysis;
	const struct effects *effects = &analysis->effects[index];
	const struct instruction_values *values = &analysis->values.at[index];
	uint8_t last = effects->access_count - 1;
	struct value address = values->addresses[number], to = values->addresses[last];
	struct value count = values->registers[effects->repeats];
	int64_t unit = effects->accesses[number].place.size;
	int64_t length = is_constant(count) ? count.offset * unit : 0;

	if (value_before(analysis, &to, EFFECT_MASK, 1)) {
		if (number == last)
			address = value_plus(to, -unit);
		else
			value_before(analysis, &address, EFFECT_SUM, -1);
		if (value_before(analysis, &count, EFFECT_SHIFT_RIGHT, 1))
			length = count.offset ?: analysis->values.roots.at[count.root].b.offset;
	}
	if (length > 0) {
		vector_push(&s->pieces, { address.root, access, address.offset,
					  address.offset + length, index, true, number });
		return;
	}
	struct fact_set facts = facts_at(analysis, address, index);

	order_note_unknown_length(s, &facts);
}

void runs_add_access(struct search *s, uint32_t index, uint8_t number)
{
	const struct effects *effects = &s->analysis->effects[index];
	const struct memory_access *made = &effects->accesses[number];
	struct value address = s->analysis->values.at[index].addresses[number];
	enum access access = made->kinds & ACCESS_STORE ? ACCESS_STORE : ACCESS_LOAD;

	/* The pushes of a call's arguments share a source position, and would look like a copy. */
	if (effects->accesses[effects->access_count - 1].is_implied)
		return;
	if (is_register(effects->repeats))
		note_string(s, index, number, access);
	else
		vector_push(&s->pieces, { address.root, access, address.offset,
					  (int64_t)address.offset + MAX(made->place.size, 1), index,
					  false, number });
}

static struct source_line statement_at(const struct search *s, uint32_t index)
{
	return debug_info_line_at(s->analysis->debug_info,
				  s->analysis->graph->instructions.at[index].address);
}

/* True too if there are no lines to tell by. */
static bool in_one_statement(const struct search *s, uint32_t a, uint32_t b)
{
	struct source_line one = statement_at(s, a), other = statement_at(s, b);

	return one.line == other.line && one.column == other.column;
}

static bool surely_in_one_statement(const struct search *s, uint32_t a, uint32_t b)
{
	return statement_at(s, a).column && in_one_statement(s, a, b);
}

/*
 * Whether the statement that `wide` is part of covers the whole object, as `*p = *q` does. A
 * partial memset() that is followed by assignments to the other members makes the same run.
 */
static bool statement_covers(const struct search *s, const struct piece *first,
			     const struct piece *end, const struct piece *wide, struct spot spot)
{
	int64_t origin = wide->start - spot.offset, reached = 0;
	const struct member *next = spot.type->members, *last = next + spot.type->member_count;

	for (const struct piece *piece = first; piece < end; piece++) {
		if (!in_one_statement(s, piece->index, wide->index))
			continue;
		while (next < last && (int64_t)(next->offset + next->size) <= reached)
			next++;
		if (next < last && piece->start - origin > MAX(reached, (int64_t)next->offset))
			break;
		reached = MAX(reached, piece->end - origin);
	}
	return ties_cover_object((struct spot){ spot.type, 0, true }, reached);
}

/* Narrows `spot` to the innermost struct in which `size` bytes touch several members. */
static bool find_spanned(struct spot *spot, int64_t size)
{
	AUTO_VECTOR member_hit_vector hits = { 0 };

	if (!type_is_aggregate(spot->type))
		return false;
	layout_members_hit(*spot, (struct access_shape){ .size = size }, &hits);
	if (hits.count == 1) {
		*spot = hits.at->spot;
		return find_spanned(spot, size);
	}
	return hits.count;
}

/* A statement that reads or writes two words in a row is as wide as both. */
static uint32_t width_at(const struct search *s, const struct piece *piece, const struct piece *end)
{
	const struct piece *next = piece + 1;
	bool goes_on = next < end && next->start == piece->end &&
		       surely_in_one_statement(s, piece->index, next->index);

	return (goes_on ? next->end : piece->end) - piece->start;
}

/*
 * Ties all of a run that has a wide piece, since compilers drop the parts of a memset() that
 * later statements overwrite. False if `width` bytes at the piece are in one member.
 */
static bool note_width(struct search *s, struct run run, const struct piece *piece,
		       const struct fact *fact, uint32_t width)
{
	int64_t size = run.reach - run.first->start;
	struct spot spot;

	if (!read_aggregate(fact, width, &spot) ||
	    (!piece->is_string &&
	     layout_fit(spot, (struct access_shape){ .size = width }) != FIT_WIDE) ||
	    !find_spanned(&spot, width))
		return false;
	if (statement_covers(s, run.first, run.end, piece, spot))
		return true;
	spot.offset -= piece->start - run.first->start;
	if (ties_cover_object(spot, size))
		ties_add_overlay(s->ties, spot, size);
	else
		ties_add_block(s->ties, spot, size);
	return true;
}

static void note_run(struct search *s, struct run run)
{
	for (const struct piece *piece = run.first; piece < run.end; piece++) {
		struct fact_set facts = facts_at(
			s->analysis, (struct value){ piece->root, piece->start }, piece->index);
		uint32_t own = piece->end - piece->start;
		uint32_t joint = facts.count ? width_at(s, piece, run.end) : own;

		each_fact(fact, &facts) {
			if (note_width(s, run, piece, fact, own) || joint == own)
				continue;
			size_t known = s->ties->count;

			/* It may as well be an expression, such as p->a == p->b. */
			note_width(s, run, piece, fact, joint);
			ties_loosen(s->ties, known);
		}
	}
}

/* Whether it stores something other than zero. A vector register is taken to hold zero. */
static bool stores_value(const struct analysis *analysis, const struct piece *piece)
{
	const struct effect *store =
		effects_setting(&analysis->effects[piece->index], OPERAND_MEMORY + piece->number);

	if (!store || piece->is_string)
		return false;
	uint8_t source = store->kind == EFFECT_COPY ? store->a : store->b;

	if (is_register(source))
		return !value_equal(analysis->values.at[piece->index].registers[source],
				    (struct value){ ROOT_ZERO, 0 });
	if (source == OPERAND_IMMEDIATE)
		return store->immediate;
	return source != OPERAND_NONE && piece->end - piece->start <= 8;
}

/*
 * One statement that sets several members of a local variable may be an initialiser without
 * names. A derived class has a constructor instead.
 */
static void note_initialiser(struct search *s, const struct piece *piece,
			     const struct piece *neighbour)
{
	struct value address = { piece->root, piece->start };
	size_t known = s->ties->count;
	struct spot spot;

	if (!value_is_on_stack(s->analysis, address) || neighbour->root != piece->root ||
	    neighbour->access != piece->access || !stores_value(s->analysis, piece))
		return;
	struct fact_set facts = facts_at(s->analysis, address, piece->index);

	each_fact(fact, &facts)
		if (read_aggregate(fact, 1, &spot) && !spot.type->bases &&
		    (uint64_t)(spot.offset + neighbour->start - piece->start) < spot.type->size &&
		    in_one_statement(s, piece->index, neighbour->index))
			ties_add_overlay(s->ties, (struct spot){ spot.type, 0, true },
					 spot.type->size);
	ties_loosen(s->ties, known);
}

static int compare_pieces(const void *left, const void *right)
{
	const struct piece *a = left, *b = right;

	return COMPARE(a->root, b->root) ?: COMPARE(a->access, b->access) ?: COMPARE(a->start, b->start) ?: COMPARE(a->index, b->index);
}

void runs_end_block(struct search *s, uint32_t next)
{
	/* An expanded memcmp() has branches inside. */
	if (!s->pieces.count || (next < s->analysis->graph->instructions.count &&
				 surely_in_one_statement(s, next - 1, next)))
		return;
	vector_sort(&s->pieces, compare_pieces);
	for (size_t i = 1; i < s->pieces.count; i++) {
		note_initialiser(s, &s->pieces.at[i], &s->pieces.at[i - 1]);
		note_initialiser(s, &s->pieces.at[i - 1], &s->pieces.at[i]);
	}
	for (size_t first = 0, end; first < s->pieces.count; first = end) {
		const struct piece *pieces = s->pieces.at;
		int64_t reach = pieces[first].end;

		for (end = first + 1;
		     end < s->pieces.count && pieces[end].root == pieces[first].root &&
		     pieces[end].access == pieces[first].access &&
		     pieces[end].start < reach + (int64_t)sizeof(uint64_t);
		     end++)
			reach = MAX(reach, pieces[end].end);
		note_run(s, (struct run){ pieces + first, pieces + end, reach });
	}
	s->pieces.count = 0;
}
