#include "report/recovery/indexing.h"

#include "report/recovery/analysis.h"

enum {
	MOST_INDEXES = 3,
	LARGEST_SMALL_STRUCT = 16,
	MOST_ELEMENTS_A_STEP = 4, /* as in heap[4 * i + 1] */
};

static bool is_past_cast_header(const struct fact_set *facts)
{
	each_fact(header, facts) {
		struct spot start = { header->type, 0, false };

		if (!type_is_aggregate(header->type) || header->stride ||
		    header->position != (int64_t)header->type->size ||
		    layout_flexible_start(header->type, false) >= 0)
			continue;
		each_fact(other, facts)
			if (other->position == header->position && !other->type->is_byte &&
			    !type_is_aggregate(other->type) && !layout_holds(start, other->type))
				return true;
	}
	return false;
}

/* As in 4 * length + 8 * i. */
static bool has_unlike_terms(const struct analysis *analysis, struct value index)
{
	const struct root *sum = root_of(analysis, index);

	if (sum->kind != ROOT_IS_SUM)
		return false;
	uint64_t a = solver_congruence(analysis, sum->a, 1).modulus,
		 b = solver_congruence(analysis, sum->b, sum->factor).modulus;

	return a > 1 && b > 1 && a != b;
}

static bool is_in_flexible_array(struct fact fact)
{
	int64_t tail = layout_flexible_start(fact.type, true), start;

	return tail >= 0 && fact.stride &&
	       layout_find_array(fact.type, fact.stride, &fact.position, &start) && start == tail &&
	       !layout_is_storage((struct spot){ fact.type, tail, true });
}

/* RULE_LONG_STEP. `moved` is the fact after the step. */
static bool is_chance_multiple(const struct fact *fact, const struct fact *moved, uint64_t stride)
{
	const struct type *type = fact->type;

	return type->member_count && type->size <= LARGEST_SMALL_STRUCT &&
	       stride > MOST_ELEMENTS_A_STEP * type->size &&
	       moved->flags & ~fact->flags & FACT_IN_ARRAY;
}

/* That of an unrolled loop steps by several elements. */
static bool is_loop_counter(const struct analysis *analysis, struct value index)
{
	const struct root *root = root_of(analysis, index);

	if (root->kind == ROOT_IS_SUM && root->a.root == ROOT_ZERO)
		return root_of(analysis, root->b)->kind == ROOT_IS_JOIN &&
		       solver_congruence(analysis, root->b, 1).modulus > 1;
	return root->kind == ROOT_IS_JOIN;
}

static bool has_two_values(const struct root *root)
{
	if (root->kind == ROOT_IS_CHOICE)
		return root->a.root == ROOT_ZERO && root->b.root == ROOT_ZERO &&
		       MIN(root->a.offset, root->b.offset) >= 0;
	return root->kind == ROOT_IS_BOOLEAN && !root->narrow;
}

void indexing_add_facts(const struct analysis *analysis, const struct fact_set *base,
			struct value index, int32_t factor, struct congruence step,
			struct fact_set *facts)
{
	bool is_boolean = has_two_values(root_of(analysis, index)) && factor > 0;
	bool is_mixed = factor == 1 && has_unlike_terms(analysis, index);
	bool is_past_header = is_past_cast_header(base);
	rule_set *rules = &facts->rules;
	const struct solution *of_index = solver_solution(analysis, index.root);

	*rules |= base->rules |
		  (of_index ? of_index->facts.rules & rule_bit(RULE_POINTER_DIFFERENCE) : 0);
	each_fact(fact, base) {
		struct fact moved = is_boolean
					    ? fact_forked(fact_moved(*fact, step.residue, 0, rules),
							  step.modulus, rules)
					    : fact_moved(*fact, step.residue, step.modulus, rules);
		bool is_unlike =
			fact->stride > 1 && step.modulus > 1 && fact->stride != step.modulus;

		if (factor < 0 && step.modulus && may_be_lone_member(fact->flags))
			*rules |= rule_bit(RULE_STEP_BACK);
		else if (step.modulus && !strcmp(fact->type->name, "struct malloc_chunk"))
			fact_set_add_by(facts, fact_moved(*fact, step.residue, 0, rules),
					RULE_NEXT_CHUNK);
		else if (is_past_header || ((is_mixed || is_unlike) && is_in_flexible_array(moved)))
			*rules |= rule_bit(RULE_PAST_HEADER);
		else if (is_chance_multiple(fact, &moved, step.modulus) &&
			 !is_loop_counter(analysis, index))
			*rules |= rule_bit(RULE_LONG_STEP);
		else
			fact_set_add_by(facts, moved, RULE_INDEX);
	}
}

bool indexing_from_anchor(struct analysis *analysis, struct value address, uint32_t index,
			  uint32_t block, struct fact_set *facts)
{
	struct value base = address;
	struct fact_set found = { 0 }, next = { 0 };
	uint64_t stride = 0;

	for (int i = 0; i < MOST_INDEXES && root_of(analysis, base)->kind == ROOT_IS_SUM; i++) {
		const struct root *sum = root_of(analysis, base);
		struct congruence step = solver_congruence(analysis, sum->b, sum->factor);

		if (sum->narrow)
			return false;
		stride = gcd(stride, step.modulus);
		base = value_plus(sum->a, base.offset + step.residue);
	}
	/* Up to a step either way, it is the element itself or its neighbour. */
	if (!stride || (base.root != ROOT_IMAGE && !value_is_on_stack(analysis, base)) ||
	    (magnitude(address.offset) <= stride &&
	     solver_solution(analysis, address.root)->facts.count))
		return false;
	solver_facts_in(analysis, base, index, block, &found);
	solver_facts_in(analysis, value_plus(base, (int64_t)stride), index, block, &next);
	/* At an array's very end, it is more likely next[i - 1]. */
	if (!next.count || !found.count || !type_same(next.at->type, found.at->type))
		found.count = 0;
	found.rules |= found.count ? rule_bit(RULE_ANCHOR) : 0;
	fact_set_add_moved(facts, &found, 0, stride);
	return address.offset > 0;
}
