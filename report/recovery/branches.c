#include "report/recovery/branches.h"

#include "report/recovery/analysis.h"

bool branches_find_equality(const struct analysis *analysis, const struct block *block,
			    struct equality_branch *ret)
{
	const struct instruction *code = analysis->graph->instructions.at;
	struct equality_test test;

	if (block->successors.count != 2 || block->first == block->end ||
	    !analysis->arch->find_equality_test ||
	    !analysis->arch->find_equality_test(code + block->first, block->end - block->first,
						&test))
		return false;
	*ret = (struct equality_branch){ block->first + test.compare, block->end,
					 test.is_with_zero };
	if (test.jumps_if_equal)
		ret->if_equal = flow_graph_find(analysis->graph, code[block->end - 1].immediate);
	return ret->if_equal < analysis->graph->instructions.count;
}

/* The value that the instruction compares with zero, or ROOT_UNKNOWN. */
static struct value tested_value(const struct analysis *analysis,
				 const struct equality_branch *branch)
{
	const struct instruction_values *before = &analysis->values.at[branch->compare];

	each_effect(effect, &analysis->effects[branch->compare]) {
		bool tests_whole = branch->is_with_zero
					   ? effect->kind == EFFECT_TEST && effect->a == effect->b
					   : effect->b == OPERAND_IMMEDIATE && !effect->immediate;

		if (branch->is_with_zero && is_register(effect->to))
			return before[1].registers[effect->to];
		if (tests_whole && is_register(effect->a))
			return before->registers[effect->a];
	}
	return (struct value){ 0 };
}

bool branches_show_zero(const struct analysis *analysis, uint32_t from, uint32_t to,
			struct value value)
{
	struct equality_branch branch;

	return value.root >= FIXED_ROOTS &&
	       branches_find_equality(analysis, &analysis->blocks.at[from], &branch) &&
	       analysis->blocks.of_instruction[branch.if_equal] == to &&
	       value_equal(tested_value(analysis, &branch), value);
}
