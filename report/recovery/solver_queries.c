/* Answers questions about a value, from the solution and the seeds of its root. */
#include "report/recovery/analysis.h"
#include "report/recovery/declarations.h"
#include "report/recovery/early_access.h"
#include "report/recovery/indexing.h"
#include "report/recovery/owners.h"

struct congruence solver_congruence(const struct analysis *analysis, struct value value,
				    int64_t factor)
{
	const struct solution *solution = solver_solution(analysis, value.root);
	struct congruence own = ANY_NUMBER;

	if (value.root == ROOT_ZERO)
		own = (struct congruence){ 0 };
	else if (solution && solution->decided)
		own = solution->congruence;
	return congruence_make(own.modulus * magnitude(factor),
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
	if (solution &&
	    !(value.offset && indexing_from_anchor(analysis, value, index, block, facts)))
		of_root = solution->facts;
	of_root.rules = 0;
	seeds_holding(analysis, value.root, block, &of_root);
	fact_set_drop_guesses(&of_root);
	if (!of_root.count)
		seeds_guessed(analysis, value.root, block, &of_root);
	if (!of_root.count)
		early_access_add_fact(analysis, value.root, &of_root);
	fact_set_add_moved(facts, &of_root, value.offset, 0);
	if (!of_root.count && may_be_address(analysis, value.offset)) {
		struct congruence step =
			solver_congruence(analysis, (struct value){ value.root, 0 }, 1);

		objects_static(analysis, (struct value){ ROOT_ZERO, value.offset }, &of_root);
		of_root.rules = of_root.count ? rule_bit(RULE_ABSOLUTE_BASE) : 0;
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
	if (value_is_on_stack(analysis, address)) {
		objects_on_stack(analysis, address, index, query, facts);
		return true;
	}
	return (query == DECLARED_PIECES && declarations_is_early_use(analysis, address, index)) ||
	       solver_facts(analysis, address, index, facts);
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
				      ? layout_only_struct_pointee(best.spot, 0)
				      : NULL;

	if (likely)
		fact_set_add_by(
			pointees,
			fact_make(likely, 0, FACT_GUESSED | pointee_flags(analysis, likely)),
			RULE_UNION_POINTER);
	return true;
}
