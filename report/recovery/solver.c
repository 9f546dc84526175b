/* Evaluates the equations of the roots that addresses depend on, until none changes. */
#include "report/recovery/analysis.h"
#include "report/recovery/equations.h"

enum {
	PATIENT_PASSES = 24
};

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

static bool is_needed(const struct analysis *analysis, enum solver_goal goal, uint32_t index,
		      uint32_t number)
{
	const struct instruction *instruction = &analysis->graph->instructions.at[index];
	const struct memory_access *access = &analysis->effects[index].accesses[number];
	const struct recovery_context *context = analysis->context;

	/* Go's rules look from one access to another. */
	if (!access->kinds || go_is_analysed(analysis) || instruction->flow != FLOW_NEXT)
		return access->kinds;
	if (goal == SOLVE_FOR_SEEDS)
		return access->kinds == ACCESS_STORE && access->place.size == 8;
	return !context->is_for_result &&
	       (!context->wants_access ||
		context->wants_access(context->owner, instruction->address));
}

/*
 * Lists the roots that the goal depends on, in the order of their definitions. What is left out
 * changes nothing for the rest.
 */
static void list_needed_roots(struct analysis *analysis, enum solver_goal goal)
{
	AUTO_VECTOR VECTOR(struct ranked_root) ranked = { 0 };

	solver_free(&analysis->solutions);
	analysis->solutions.of_root = must_calloc(analysis->values.roots.count, sizeof(uint32_t));
	for (size_t i = 0; i < analysis->graph->instructions.count; i++) {
		const struct instruction *instruction = &analysis->graph->instructions.at[i];

		for (size_t number = 0; number < analysis->effects[i].access_count; number++)
			if (is_needed(analysis, goal, i, number))
				require(analysis, NO_ID, analysis->values.at[i].addresses[number]);
		if (instruction->flow != FLOW_NEXT && is_register(instruction->target))
			require(analysis, NO_ID,
				analysis->values.at[i].registers[instruction->target]);
		for (uint64_t left = goal == SOLVE_FOR_ANSWERS
					     ? calls_registers_to_solve(analysis, instruction)
					     : 0;
		     left; left &= left - 1)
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
	struct solution next = equations_solve(analysis, root);

	if (root->narrow) {
		next.facts.count = 0;
		next.facts.rules = rule_bit(RULE_NARROW);
		if (next.congruence.modulus)
			next.congruence.residue =
				floor_modulo(next.congruence.residue, next.congruence.modulus);
	}
	each_fact(fact, &next.facts)
		fact->flags &= ~FACT_ATTESTED;
	solution->evaluated_at = ++analysis->solutions.clock;
	/* A loop feeds its array back as a given, so only an earlier pass saw the step. */
	if (next.facts.count)
		next.facts.rules |= solution->facts.rules & rule_bit(RULE_ARRAY_STEP);
	if (next.decided)
		solution->facts.rules = next.facts.rules;
	if (!next.decided ||
	    (solution->decided && fact_set_equal(&next.facts, &solution->facts) &&
	     !memcmp(&next.congruence, &solution->congruence, sizeof(next.congruence))))
		return false;
	solution->decided = true;
	solution->abandoned = !patient;
	solution->changed_at = analysis->solutions.clock;
	solution->congruence = patient ? next.congruence : ANY_NUMBER;
	solution->facts =
		patient ? next.facts : (struct fact_set){ .rules = rule_bit(RULE_UNSETTLED) };
	return true;
}

void solver_run(struct analysis *analysis, enum solver_goal goal)
{
	bool changed = true;

	list_needed_roots(analysis, goal);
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
