#include "report/recovery/analysis.h"
#include "report/recovery/indexing.h"
#include "report/recovery/owners.h"

enum {
	PATIENT_PASSES = 24
};

static const struct congruence any_number = { .modulus = 1 };

struct solution *solver_solution(const struct analysis *analysis, uint32_t root)
{
	uint32_t index = analysis->solutions.of_root ? analysis->solutions.of_root[root] : 0;

	return index ? &analysis->solutions.at[index - 1] : NULL;
}

static struct congruence bounded(uint64_t modulus, uint64_t residue)
{
	if (modulus > INT32_MAX || magnitude(residue) > INT32_MAX)
		return any_number;
	return (struct congruence){ modulus, residue };
}

struct congruence solver_congruence(const struct analysis *analysis, struct value value,
				    int64_t factor)
{
	const struct solution *solution = solver_solution(analysis, value.root);
	struct congruence own = any_number;

	if (value.root == ROOT_ZERO)
		own = (struct congruence){ 0 };
	else if (solution && solution->decided)
		own = solution->congruence;
	return bounded(own.modulus * magnitude(factor),
		       ((uint64_t)own.residue + value.offset) * factor);
}

bool solver_facts_in(struct analysis *analysis, struct value value, uint32_t index, uint32_t block,
		     struct fact_set *facts)
{
	const struct solution *solution = solver_solution(analysis, value.root);
	struct fact_set of_root = { 0 };

	if (value_is_on_stack(analysis, value)) {
		objects_on_stack(analysis, value, index, WHOLE_VARIABLES, facts);
		return true;
	}
	if (value.root < FIXED_ROOTS) {
		if (value.root != ROOT_UNKNOWN)
			objects_static(analysis, value, facts);
		return true;
	}
	if (solution && !solution->decided)
		return false;
	if (solution)
		of_root = solution->facts;
	of_root.rules = 0;
	seeds_holding(analysis, value.root, block, &of_root);
	fact_set_drop_guesses(&of_root);
	if (!of_root.count)
		seeds_guessed(analysis, value.root, block, &of_root);
	fact_set_add_moved(facts, &of_root, value.offset, 0);
	if (!of_root.count && may_be_address(analysis, value.offset)) {
		struct congruence step =
			solver_congruence(analysis, (struct value){ value.root, 0 }, 1);

		objects_static(analysis, (struct value){ ROOT_ZERO, value.offset }, &of_root);
		of_root.rules = of_root.count ? BIT(RULE_ABSOLUTE_BASE) : 0;
		fact_set_add_moved(facts, &of_root, step.residue, step.modulus);
	}
	return true;
}

bool solver_facts(struct analysis *analysis, struct value value, uint32_t index,
		  struct fact_set *facts)
{
	return solver_facts_in(analysis, value, index, analysis->blocks.of_instruction[index],
			       facts);
}

bool solver_accessed(struct analysis *analysis, struct value address, uint32_t index,
		     enum stack_query query, struct fact_set *facts)
{
	if (!value_is_on_stack(analysis, address))
		return solver_facts(analysis, address, index, facts);
	objects_on_stack(analysis, address, index, query, facts);
	return true;
}

/* Whether the pointer leads to something more telling than void or char. */
static bool add_pointee(const struct analysis *analysis, const struct reading *reading,
			enum rule rule, struct fact_set *pointees)
{
	struct loaded_pointer pointer = layout_pointer_at(reading->spot);

	if (pointer.pointee && reading->alternative) {
		struct spot spot = { reading->spot.type,
				     reading->spot.offset + reading->alternative, true };
		struct type *other = layout_pointer_at(spot).pointee;

		/* Either of two members may be read, so they must agree, and neither is named. */
		if (!other || strcmp(other->name, pointer.pointee->name) != 0)
			return false;
		pointer = (struct loaded_pointer){ .pointee = other };
	}
	if (!pointer.pointee)
		return false;
	struct fact pointee = fact_from_pointer(&pointer);

	pointee.flags |=
		pointee_flags(analysis, pointee.type) | (reading->is_guess ? FACT_GUESSED : 0);
	pointee.via = owners_name(analysis->context, reading, &pointer);
	fact_set_add_by(pointees, pointee, rule);
	return !pointee.type->is_byte;
}

bool solver_pointees(struct analysis *analysis, struct value address, uint32_t index,
		     struct fact_set *pointees)
{
	const struct access_shape shape = { .size = 8 };
	struct fact_set facts = { 0 };
	struct reading best, other;

	if (!solver_accessed(analysis, address, index, PIECES, &facts))
		return false;
	enum choice choice = fact_set_choose(&facts, shape, &best);
	bool settled = choice == CHOICE_MADE &&
		       add_pointee(analysis, &best, RULE_LOADED_POINTER, pointees);
	bool is_slot = value_is_on_stack(analysis, address);

	pointees->rules |= facts.rules;
	/*
	 * Variables that share a stack slot all hold its value. Elsewhere, a fact that lost may
	 * date from before a cast, so it counts only if the winner has nothing to say.
	 */
	each_fact(fact, &facts)
		if ((is_slot ||
		     (!settled && choice == CHOICE_MADE && !(fact->flags & FACT_IN_ARRAY))) &&
		    fact_read(fact, shape, &other) && !other.by_neighbour)
			add_pointee(analysis, &other,
				    is_slot || other.spot.type == best.spot.type
					    ? RULE_LOADED_POINTER
					    : RULE_VOID_POINTER,
				    pointees);
	struct type *likely = choice == CHOICE_MADE && !pointees->count && !best.alternative
				      ? layout_only_struct_pointee(best.spot)
				      : NULL;

	if (likely)
		fact_set_add_by(
			pointees,
			fact_make(likely, 0, FACT_GUESSED | pointee_flags(analysis, likely)),
			RULE_UNION_POINTER);
	return true;
}

/* The state of a phi node or a conditional move, while its operands are folded in. */
struct joining {
	struct solution result;
	bool has_pointer;
};

static void join_value(struct analysis *analysis, struct joining *joining, struct value value,
		       uint32_t index, uint32_t block, bool in_loop)
{
	struct solution *result = &joining->result;
	struct fact_set facts = { 0 };

	if (!solver_facts_in(analysis, value, index, block, &facts))
		return;
	struct congruence own = solver_congruence(analysis, value, 1), *all = &result->congruence;

	if (result->decided) {
		uint64_t modulus =
			gcd(gcd(all->modulus, own.modulus), magnitude(all->residue - own.residue));
		bool keeps_residue = in_loop || magnitude(all->residue) < magnitude(own.residue);

		*all = bounded(modulus, keeps_residue ? all->residue : own.residue);
	} else {
		*all = own;
	}
	result->decided = true;
	if (!own.modulus && own.residue <= 0 &&
	    own.residue >= (analysis->is_kernel ? -LARGEST_ERROR_NUMBER : 0)) {
		result->facts.rules |= BIT(RULE_NULL_IGNORED);
		return;
	}
	facts.rules |= result->facts.rules;
	if (joining->has_pointer)
		fact_set_meet(&result->facts, &facts, in_loop);
	else
		result->facts = facts;
	joining->has_pointer = true;
}

static struct solution solve_join(struct analysis *analysis, const struct root *root)
{
	const struct block *block = &analysis->blocks.at[root->block];
	struct joining joining = { 0 };

	/* Back edges come last, so that their facts are compared with those that enter the loop. */
	for (int in_loop = 0; in_loop < 2; in_loop++) {
		vector_each(id, &block->predecessors) {
			const struct block *from = &analysis->blocks.at[*id];

			if (from->rank != NO_ID && (from->rank >= block->rank) == in_loop)
				join_value(analysis, &joining,
					   exit_state(analysis, *id)[root->key.location],
					   from->end - (from->first < from->end), *id, in_loop);
		}
	}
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

static struct solution solve_sum(struct analysis *analysis, const struct root *root)
{
	struct congruence a = solver_congruence(analysis, root->a, 1),
			  b = solver_congruence(analysis, root->b, root->factor);
	struct solution result = { .decided = true,
				   .congruence = bounded(gcd(a.modulus, b.modulus),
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
	/* An untyped operand that is a multiple of something is an index, and no per-CPU pointer.
	 */
	if (base.root == ROOT_PER_CPU && root->factor == 1 && (of_b.count || b.modulus == 1)) {
		result.facts.rules |= BIT(RULE_PER_CPU);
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
			result.congruence = bounded(of_a.at->type->size ?: 1, 0);
			result.facts.rules |= BIT(RULE_POINTER_DIFFERENCE);
		}
	} else if (of_a.count && of_b.count && root->factor == 1) {
		result.facts.rules |= BIT(RULE_TWO_POINTERS);
	} else if (of_a.count) {
		indexing_add_facts(analysis, &of_a, root->b, root->factor, b, &result.facts);
	} else if (of_b.count && root->factor == 1) {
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

static struct solution solve(struct analysis *analysis, const struct root *root)
{
	struct solution result = { .decided = true, .congruence = any_number };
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

/* Calls `visit` with each value that the root is made from, until one gives true. */
static bool any_operand(struct analysis *analysis, uint32_t id,
			bool (*visit)(struct analysis *, uint32_t user, struct value))
{
	const struct root *root = &analysis->values.roots.at[id];

	if (root->kind == ROOT_IS_RESULT) {
		uint8_t target = analysis->graph->instructions.at[root->key.place].target;
		const struct instruction_values *values = &analysis->values.at[root->key.place];

		return visit(analysis, id,
			     is_register(target) ? values->registers[target]
						 : values->addresses[0]) ||
		       visit(analysis, id,
			     values->registers[analysis->convention->arguments.at[0]]);
	}
	if (root->kind != ROOT_IS_JOIN)
		return visit(analysis, id, root->a) || visit(analysis, id, root->b);
	vector_each(from, &analysis->blocks.at[root->block].predecessors)
		if (visit(analysis, id, exit_state(analysis, *from)[root->key.location]))
			return true;
	return false;
}

static bool require(struct analysis *analysis, uint32_t user, struct value value)
{
	uint32_t *solution = &analysis->solutions.of_root[value.root];

	(void)user;
	if (value.root >= FIXED_ROOTS && root_of(analysis, value)->kind != ROOT_IS_OPAQUE &&
	    !*solution) {
		vector_push(&analysis->solutions, { .root = value.root });
		*solution = analysis->solutions.count;
	}
	return false;
}

struct ranked_root {
	uint64_t rank;
	uint32_t root;
};

/* Lists the roots that some address depends on, in the order of their definitions. */
static void list_needed_roots(struct analysis *analysis)
{
	AUTO_VECTOR VECTOR(struct ranked_root) ranked = { 0 };

	analysis->solutions.of_root = must_calloc(analysis->values.roots.count, sizeof(uint32_t));
	for (size_t i = 0; i < analysis->graph->instructions.count; i++) {
		const struct instruction *instruction = &analysis->graph->instructions.at[i];

		for (size_t number = 0; number < analysis->effects[i].access_count; number++)
			if (analysis->effects[i].accesses[number].kinds)
				require(analysis, NO_ID, analysis->values.at[i].addresses[number]);
		if (instruction->flow != FLOW_NEXT && is_register(instruction->target))
			require(analysis, NO_ID,
				analysis->values.at[i].registers[instruction->target]);
		for (uint64_t left = calls_registers_to_solve(analysis, instruction); left;
		     left &= left - 1)
			require(analysis, NO_ID,
				analysis->values.at[i].registers[__builtin_ctzll(left)]);
	}
	for (size_t i = 0; i < analysis->solutions.count; i++) {
		const struct root *root =
			&analysis->values.roots.at[analysis->solutions.at[i].root];
		uint64_t in_block =
			root->kind == ROOT_IS_JOIN
				? 0
				: 2 * (uint64_t)root->key.place + 1 +
					  (root->key.location < analysis->arch->register_count);

		vector_push(&ranked,
			    { (uint64_t)analysis->blocks.at[root->block].rank << 32 | in_block,
			      analysis->solutions.at[i].root });
		any_operand(analysis, analysis->solutions.at[i].root, require);
	}
	vector_sort(&ranked, compare_u64);
	for (size_t i = 0; i < ranked.count; i++) {
		analysis->solutions.at[i].root = ranked.at[i].root;
		analysis->solutions.of_root[ranked.at[i].root] = i + 1;
	}
}

static bool changed_since_solved(struct analysis *analysis, uint32_t user, struct value value)
{
	const struct solution *operand = solver_solution(analysis, value.root);

	return operand && operand->changed_at >= solver_solution(analysis, user)->evaluated_at;
}

/* Whether it changed. Unless `patient`, one that changes is abandoned. */
static bool update(struct analysis *analysis, struct solution *solution, bool patient)
{
	const struct root *root = &analysis->values.roots.at[solution->root];

	if (solution->abandoned || (solution->evaluated_at &&
				    !any_operand(analysis, solution->root, changed_since_solved)))
		return false;
	struct solution next = solve(analysis, root);

	if (root->narrow) {
		next.facts.count = 0;
		next.facts.rules = BIT(RULE_NARROW);
		if (next.congruence.modulus)
			next.congruence.residue =
				floor_modulo(next.congruence.residue, next.congruence.modulus);
	}
	each_fact(fact, &next.facts)
		fact->flags &= ~FACT_ATTESTED;
	solution->evaluated_at = ++analysis->solutions.clock;
	/* A loop feeds its array back as a given, so only an earlier pass saw the step. */
	if (next.facts.count)
		next.facts.rules |= solution->facts.rules & BIT(RULE_ARRAY_STEP);
	if (next.decided)
		solution->facts.rules = next.facts.rules;
	if (!next.decided ||
	    (solution->decided && fact_set_equal(&next.facts, &solution->facts) &&
	     !memcmp(&next.congruence, &solution->congruence, sizeof(next.congruence))))
		return false;
	solution->decided = true;
	solution->abandoned = !patient;
	solution->changed_at = analysis->solutions.clock;
	solution->congruence = patient ? next.congruence : any_number;
	solution->facts = patient ? next.facts : (struct fact_set){ .rules = BIT(RULE_UNSETTLED) };
	return true;
}

void solver_run(struct analysis *analysis)
{
	bool changed = true;

	if (!analysis->solutions.of_root)
		list_needed_roots(analysis);
	vector_each(solution, &analysis->solutions)
		*solution = (struct solution){ .root = solution->root };
	for (int pass = 0; changed; pass++) {
		changed = false;
		vector_each(solution, &analysis->solutions)
			changed |= update(analysis, solution, pass < PATIENT_PASSES);
	}
}

void solver_free(struct solutions *solutions)
{
	free(solutions->of_root);
	vector_free(solutions);
}
