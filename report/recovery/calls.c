/* Finds the prototypes of the functions that a function calls, and its own. */
#include "report/recovery/analysis.h"

static const struct prototype *direct_prototype(const struct analysis *analysis,
						const struct instruction *call)
{
	const struct prototype *prototype = NULL;
	uint64_t target = call->immediate;

	if (!analysis->debug_info)
		return NULL;
	if (call->target == OPERAND_IMMEDIATE ||
	    binary_read_got(analysis->binary, call->memory.displacement, &target))
		prototype = debug_info_prototype_at(analysis->debug_info, target);
	const char *name = prototype ? "" : flow_graph_callee_name(analysis->binary, call);

	return *name ? debug_info_prototype_named(analysis->debug_info, name) : prototype;
}

const struct prototype *calls_prototype(struct analysis *analysis, uint32_t index)
{
	const struct instruction *call = &analysis->graph->instructions.at[index];
	const struct instruction_values *values = &analysis->values[index];
	struct fact_set targets = { 0 };

	if (call->target == OPERAND_IMMEDIATE ||
	    (call->memory.form == ADDRESS_IN_BINARY &&
	     elf_file_in_got(analysis->binary->file, call->memory.displacement)))
		return direct_prototype(analysis, call);
	if (!analysis->solutions.count)
		return NULL;
	if (is_register(call->target))
		solver_facts(analysis, values->registers[call->target], index, &targets);
	else
		solver_pointees(analysis, values->address, index, &targets);
	each_fact(target, &targets) if (target->type->kind == TYPE_FUNCTION && !target->position &&
					!target->stride) return type_prototype(target->type);
	return NULL;
}

const struct prototype *calls_own_prototype(const struct analysis *analysis)
{
	const struct prototype *own =
		analysis->debug_info
			? debug_info_prototype_at(analysis->debug_info, analysis->entry)
			: NULL;
	const struct symbol *symbol = binary_function_at(analysis->binary, analysis->entry);

	if (own || !symbol || !*symbol->name || symbol->binding == STB_LOCAL || symbol->target)
		return own;
	return analysis->context->declared_prototype(analysis->context->owner, symbol->name);
}
