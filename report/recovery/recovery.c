#include "report/recovery/access_shape.h"
#include "report/recovery/analysis.h"

enum {
	CANARY_OFFSET = 0x28
};

bool recovery_function_entry(struct binary *binary, struct debug_info *debug_info, uint64_t address,
			     uint64_t *entry)
{
	if (debug_info && debug_info_function_entry(debug_info, address, entry))
		return true;
	const struct symbol *symbol = binary_function_at(binary, address);

	if (symbol)
		*entry = symbol->start;
	return symbol;
}

struct analysis *recovery_analyse(const struct recovery_context *context, struct binary *binary,
				  struct debug_info *debug_info, uint64_t entry)
{
	struct analysis *analysis = NEW(struct analysis);
	const struct symbol *symbol = binary_function_at(binary, entry);
	range_vector *ranges = &analysis->function.ranges;

	*analysis = (struct analysis){
		.context = context, .binary = binary, .debug_info = debug_info, .entry = entry
	};
	analysis->is_kernel = binary_is_kernel(binary->kind);
	if (debug_info)
		debug_info_read_function(debug_info, entry, &analysis->function);
	if (context->edit_function)
		context->edit_function(context->owner, &analysis->function);
	if (!ranges->count && symbol)
		vector_push(ranges, { symbol->start, symbol->end });
	analysis->graph = flow_graph_build(binary, ranges->at, ranges->count);
	if (!analysis->graph->instructions.count)
		return analysis;
	blocks_build(analysis);
	values_compute(analysis);
	seeds_from_debug_info(analysis);
	solver_run(analysis);
	seeds_from_uses(analysis);
	solver_run(analysis);
	return analysis;
}

void recovery_destroy(struct analysis *analysis)
{
	if (!analysis)
		return;
	vector_free(&analysis->function.ranges);
	vector_free(&analysis->function.placements);
	flow_graph_destroy(analysis->graph);
	calls_free(&analysis->calls);
	blocks_free(&analysis->blocks);
	values_free(&analysis->values);
	vector_free(&analysis->stack_objects);
	seeds_free(&analysis->seeds);
	solver_free(&analysis->solutions);
	free(analysis);
}

const struct flow_graph *recovery_graph(const struct analysis *analysis)
{
	return analysis->graph;
}

const struct function_info *recovery_function(const struct analysis *analysis)
{
	return &analysis->function;
}

static bool is_generated_data(const struct analysis *analysis, struct value address)
{
	const struct root *root = root_of(analysis, address);
	struct value base = root->kind == ROOT_IS_SUM ? root->a : address;

	if (base.root != ROOT_IMAGE && base.root != ROOT_ZERO)
		return false;
	vector_each(table, &analysis->graph->tables)
		if (table->targets.count && table->address == (uint64_t)base.offset)
			return true;
	return is_in_got(analysis, base.offset);
}

/* Some accesses that have no type need none. */
static enum recovery_outcome untyped_outcome(const struct analysis *analysis,
					     const struct instruction *instruction,
					     struct value address)
{
	const struct memory_operand *operand = &instruction->memory;
	const struct instruction_values *values =
		&analysis->values.at[instruction - analysis->graph->instructions.at];

	if (operand->base == RSP ||
	    (operand->base == RBP && value_is_on_stack(analysis, values->registers[RBP])) ||
	    value_equal(address, (struct value){ ROOT_THREAD_POINTER, CANARY_OFFSET }) ||
	    value_equal(address, (struct value){ ROOT_PER_CPU, CANARY_OFFSET }))
		return RECOVERY_STACK;
	return is_generated_data(analysis, address) ? RECOVERY_GENERATED : RECOVERY_FAILED;
}

struct judged_access recovery_judge(struct analysis *analysis, uint32_t index, enum access access)
{
	const struct instruction *instruction = &analysis->graph->instructions.at[index];
	struct judged_access judged = { .address = analysis->values.at[index].address };
	struct recovered_access *found = &judged.found;

	if (instruction->flags & INSTRUCTION_STACK_ACCESS)
		return (struct judged_access){ .found.outcome = RECOVERY_STACK };
	if (instruction->operation != OP_STRING_COPY)
		access = instruction->access;
	else if (access == ACCESS_STORE)
		judged.address = analysis->values.at[index].registers[RDI];
	found->shape = access_shape_of(analysis->graph, index);
	found->stores = access & ACCESS_STORE;
	solver_accessed(analysis, judged.address, index, &judged.facts);

	enum choice choice = fact_set_choose(&judged.facts, found->shape, &found->reading);

	if (choice == CHOICE_NONE)
		found->outcome = untyped_outcome(analysis, instruction, judged.address);
	else
		found->outcome = choice == CHOICE_MADE ? RECOVERY_TYPED : RECOVERY_AMBIGUOUS;
	return judged;
}

struct recovered_access recovery_access(struct analysis *analysis, uint32_t index,
					enum access access)
{
	return recovery_judge(analysis, index, access).found;
}
