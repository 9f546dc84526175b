#include "report/recovery/equations.h"

#include "report/recovery/analysis.h"
#include "report/recovery/branches.h"
#include "report/recovery/derived_nodes.h"
#include "report/recovery/indexing.h"

/* The state of a phi node or a conditional move, while its operands are folded in. */
struct joining {
	struct solution result;
	bool has_pointer;
	uint64_t step; /* of its loop, or 0 */
};

static void join_value(struct analysis *analysis, struct joining *joining, struct value value,
		       uint32_t index, uint32_t block, bool in_loop)
{
	struct solution *result = &joining->result;
	struct fact_set facts = { 0 };

	if (!solver_facts_in(analysis, value, index, block, &facts))
		return;
	derived_nodes_replace_heads(analysis, joining->step, &facts);

	struct congruence own = solver_congruence(analysis, value, 1), *all = &result->congruence;

	if (result->decided) {
		uint64_t modulus =
			gcd(gcd(all->modulus, own.modulus), magnitude(all->residue - own.residue));
		bool keeps_residue = in_loop || magnitude(all->residue) < magnitude(own.residue);

		*all = congruence_make(modulus, keeps_residue ? all->residue : own.residue);
	} else {
		*all = own;
	}
	result->decided = true;
	if (!own.modulus && own.residue <= 0 &&
	    own.residue >= (analysis->is_kernel ? -LARGEST_ERROR_NUMBER : 0)) {
		result->facts.rules |= rule_bit(RULE_NULL_IGNORED);
		return;
	}
	facts.rules |= result->facts.rules;
	if (joining->has_pointer)
		fact_set_meet(&result->facts, &facts, in_loop);
	else
		result->facts = facts;
	joining->has_pointer = true;
}

static bool is_back_edge(const struct analysis *analysis, const struct root *phi, uint32_t from)
{
	return analysis->blocks.at[from].rank >= analysis->blocks.at[phi->block].rank;
}

/* The constant that a turn of its loop adds to a phi node, or 0. */
static int64_t loop_step(const struct analysis *analysis, const struct root *phi)
{
	vector_each(from, &analysis->blocks.at[phi->block].predecessors) {
		struct value value = exit_state(analysis, *from)[phi->key.location];

		if (value.offset && root_of(analysis, value) == phi)
			return value.offset;
	}
	return 0;
}

/* RULE_PEELED_TURN: whether `value` is less than a step ahead of another way into the loop. */
static bool is_peeled(const struct analysis *analysis, const struct root *phi, struct value value,
		      int64_t step)
{
	vector_each(from, &analysis->blocks.at[phi->block].predecessors) {
		struct value start = exit_state(analysis, *from)[phi->key.location];
		int64_t lead = (int64_t)value.offset - start.offset;

		if (start.root == value.root && lead && (lead < 0) == (step < 0) &&
		    magnitude(lead) < magnitude(step) && !is_back_edge(analysis, phi, *from))
			return true;
	}
	return false;
}

static struct solution solve_join(struct analysis *analysis, const struct root *root)
{
	const struct block *block = &analysis->blocks.at[root->block];
	int64_t step = loop_step(analysis, root);
	struct joining joining = { .step = magnitude(step) };

	/* Back edges come last, so that their facts are compared with those that enter the loop. */
	for (int in_loop = 0; in_loop < 2; in_loop++) {
		vector_each(id, &block->predecessors) {
			const struct block *from = &analysis->blocks.at[*id];
			struct value value = exit_state(analysis, *id)[root->key.location];
			bool is_later_turn = is_back_edge(analysis, root, *id) ||
					     (step && is_peeled(analysis, root, value, step));

			if (from->rank == NO_ID || is_later_turn != in_loop)
				continue;
			/* Null has no type. Not so for a counter, whose congruence would be lost.
			 */
			if (!in_loop && !step &&
			    branches_show_zero(analysis, *id, root->block, value))
				value = (struct value){ ROOT_ZERO, 0 };
			join_value(analysis, &joining, value, from->end - (from->first < from->end),
				   *id, in_loop);
		}
	}
	each_fact(fact, &joining.result.facts)
		if (fact->type->is_byte && fact->stride == 1)
			fact->flags |= FACT_CURSOR;
	return joining.result;
}

static bool add_virtual_base(struct analysis *analysis, const struct root *sum,
			     struct fact_set *facts)
{
	struct value object;
	const struct vtable_entry *entry =
		sum->factor == 1 ? calls_vtable_entry(analysis, sum->b, sum->key.place, &object)
				 : NULL;

	if (!entry || !entry->base || object.root != sum->a.root)
		return false;
	fact_set_add_by(facts, fact_make(entry->base, sum->a.offset - object.offset, FACT_ALONE),
			RULE_VIRTUAL_BASE);
	return true;
}

/* RULE_UNION_POINTER, for a base that was loaded from a union, and an index in units of `stride`.
 */
static void add_union_element(struct analysis *analysis, struct value base, uint64_t stride,
			      struct fact_set *facts)
{
	const struct root *load = root_of(analysis, base);
	struct fact_set holder = { 0 };
	struct reading slot;

	if (load->kind != ROOT_IS_LOAD || stride <= sizeof(uint64_t) ||
	    !solver_accessed(analysis, load->a, load->key.place, PIECES, &holder) ||
	    fact_set_choose(&holder, (struct access_shape){ .size = sizeof(uint64_t) }, &slot) !=
		    CHOICE_MADE ||
	    slot.alternative)
		return;
	struct type *element = layout_only_struct_pointee(slot.spot, stride);

	if (element)
		fact_set_add_by(facts, fact_make(element, base.offset, FACT_IN_ARRAY),
				RULE_UNION_POINTER);
}

static struct solution solve_sum(struct analysis *analysis, const struct root *root)
{
	struct congruence a = solver_congruence(analysis, root->a, 1),
			  b = solver_congruence(analysis, root->b, root->factor);
	struct solution result = { .decided = true,
				   .congruence = congruence_make(gcd(a.modulus, b.modulus),
								 a.residue + b.residue) };
	struct fact_set of_a = { 0 }, of_b = { 0 };
	struct value base = root->a;

	/* In image + 8 * (i + 100), the constant part of the index helps to find the variable. */
	if ((base.root < FIXED_ROOTS && (base.root != ROOT_ZERO || base.offset)) ||
	    value_is_on_stack(analysis, base)) {
		base = value_plus(base, b.residue);
		b.residue = 0;
	}
	if (!solver_facts(analysis, base, root->key.place, &of_a) ||
	    !solver_facts(analysis, root->b, root->key.place, &of_b))
		return (struct solution){ 0 };
	if (add_virtual_base(analysis, root, &result.facts))
		return result;
	if (!of_a.count && !of_b.count) {
		add_union_element(analysis, root->a, b.modulus, &of_a);
		add_union_element(analysis, root->b, a.modulus, &of_b);
	}
	/* An untyped operand that is a multiple of something is an index, and no per-CPU pointer.
	 */
	if (base.root == ROOT_PER_CPU && root->factor == 1 && (of_b.count || b.modulus == 1)) {
		result.facts.rules |= rule_bit(RULE_PER_CPU);
		fact_set_add_moved(&result.facts, &of_b, root->a.offset, 0);
		return result;
	}
	/* Debug info may place a pointer by its index alone. That is a multiple of something. */
	if (of_a.count && of_b.count && root->factor == 1 && base.root >= FIXED_ROOTS &&
	    (a.modulus > 1) != (b.modulus > 1))
		(a.modulus > 1 ? &of_a : &of_b)->count = 0;
	if (of_a.count && of_b.count && root->factor == -1) {
		if (type_same(of_a.at->type, of_b.at->type) &&
		    of_a.at->position == of_b.at->position && !of_a.at->stride &&
		    !of_b.at->stride) {
			result.congruence = congruence_make(of_a.at->type->size ?: 1, 0);
			result.facts.rules |= rule_bit(RULE_POINTER_DIFFERENCE);
		}
	} else if (of_a.count && of_b.count && root->factor == 1) {
		result.facts.rules |= rule_bit(RULE_TWO_POINTERS);
	} else if (of_a.count) {
		derived_nodes_replace_heads(analysis, b.modulus, &of_a);
		indexing_add_facts(analysis, &of_a, root->b, root->factor, b, &result.facts);
	} else if (of_b.count && root->factor == 1) {
		derived_nodes_replace_heads(analysis, a.modulus, &of_b);
		indexing_add_facts(analysis, &of_b, root->a, 1, a, &result.facts);
	}
	return result;
}

static struct type *imported_type(const struct analysis *analysis, const struct root *root)
{
	const struct relocation *slot = binary_relocation(analysis->binary, root->a.offset);

	return analysis->debug_info ? debug_info_global_named(analysis->debug_info, slot->symbol)
				    : NULL;
}

struct solution equations_solve(struct analysis *analysis, const struct root *root)
{
	struct solution result = { .decided = true, .congruence = ANY_NUMBER };
	struct joining joining = { 0 };
	const struct prototype *callee;
	struct type *type;

	switch (root->kind) {
	case ROOT_IS_JOIN:
		return solve_join(analysis, root);
	case ROOT_IS_CHOICE:
		join_value(analysis, &joining, root->a, root->key.place, root->block, false);
		join_value(analysis, &joining, root->b, root->key.place, root->block, false);
		return joining.result;
	case ROOT_IS_SUM:
		return solve_sum(analysis, root);
	case ROOT_IS_MULTIPLE:
		result.congruence.modulus = root->factor;
		break;
	case ROOT_IS_LOAD:
		result.decided = solver_pointees(analysis, root->a, root->key.place, &result.facts);
		break;
	case ROOT_IS_RESULT:
		if (go_is_analysed(analysis)) {
			go_add_result(analysis, root, &result.facts);
			break;
		}
		if ((callee = calls_prototype(analysis, root->key.place)) && callee->result)
			fact_set_add_by(
				&result.facts,
				fact_make(callee->result,
					  callee->result_is_past_end ? callee->result->size : 0,
					  pointee_flags(analysis, callee->result)),
				RULE_CALL_RESULT);
		else if (callee && !analysis->seeds.last_of_root[root - analysis->values.roots.at])
			calls_add_returned(analysis, root->key.place, &result.facts);
		break;
	case ROOT_IS_IMPORT:
		if ((type = imported_type(analysis, root)))
			fact_set_add_by(&result.facts, fact_make(type, 0, FACT_ALONE),
					RULE_IMPORTED);
		break;
	case ROOT_IS_BOOLEAN:
	case ROOT_IS_OPAQUE:
		break;
	}
	return result;
}
