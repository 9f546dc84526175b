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

static void drop_untrusted_placements(struct analysis *analysis)
{
	const struct recovery_context *context = analysis->context;
	size_t kept = 0;

	vector_each(placement, &analysis->function.placements)
		if (!context->trusts || context->trusts(context->owner, placement))
			analysis->function.placements.at[kept++] = *placement;
	analysis->function.placements.count = kept;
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
	drop_untrusted_placements(analysis);
	if (!ranges->count && symbol)
		vector_push(ranges, { symbol->start, symbol->end });
	analysis->graph = flow_graph_build(binary, ranges->at, ranges->count);
	analysis->values =
		must_calloc(analysis->graph->instructions.count, sizeof(*analysis->values));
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
	vector_each(block, &analysis->blocks) {
		vector_free(&block->predecessors);
		vector_free(&block->successors);
	}
	vector_free(&analysis->function.ranges);
	vector_free(&analysis->function.placements);
	flow_graph_destroy(analysis->graph);
	vector_free(&analysis->blocks);
	vector_free(&analysis->order);
	key_table_free(&analysis->roots);
	free(analysis->values);
	key_table_free(&analysis->callees);
	key_table_free(&analysis->prototypes);
	key_table_free(&analysis->slots);
	free(analysis->exit_states);
	vector_free(&analysis->stack_objects);
	key_table_free(&analysis->seeds);
	key_table_free(&analysis->attested);
	arena_free(&analysis->marks);
	free(analysis->visit_marks);
	free(analysis->search);
	vector_free(&analysis->solutions);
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
	const struct root *root = &analysis->roots.at[address.root];
	struct value base = root->kind == ROOT_IS_SUM ? root->a : address;

	if (base.root != ROOT_IMAGE && base.root != ROOT_ZERO)
		return false;
	vector_each(table, &analysis->graph->tables)
		if (table->targets.count && table->address == (uint64_t)base.offset)
			return true;
	return is_in_got(analysis, base.offset);
}

/* Why an access that has no type needs none. */
static enum recovery_outcome explain(const struct analysis *analysis,
				     const struct instruction *instruction, struct value address)
{
	const struct memory_operand *operand = &instruction->memory;
	const struct instruction_values *values =
		&analysis->values[instruction - analysis->graph->instructions.at];

	if (operand->base == RSP ||
	    (operand->base == RBP && value_is_on_stack(analysis, values->registers[RBP])) ||
	    value_equal(address, (struct value){ ROOT_THREAD_POINTER, CANARY_OFFSET }) ||
	    value_equal(address, (struct value){ ROOT_PER_CPU, CANARY_OFFSET }))
		return RECOVERY_STACK;
	return is_generated_data(analysis, address) ? RECOVERY_GENERATED : RECOVERY_FAILED;
}

struct recovered_access recovery_access(struct analysis *analysis, uint32_t index,
					enum access access)
{
	const struct instruction *instruction = &analysis->graph->instructions.at[index];
	struct recovered_access found = { .shape = access_shape_of(analysis->graph, index) };
	struct value address = analysis->values[index].address;
	struct fact_set facts = { 0 };

	if (instruction->flags & INSTRUCTION_STACK_ACCESS)
		return (struct recovered_access){ .outcome = RECOVERY_STACK };
	if (instruction->operation == OP_STRING_COPY && access == ACCESS_STORE)
		address = analysis->values[index].registers[RDI];
	found.stores = instruction->operation == OP_STRING_COPY
			       ? access & ACCESS_STORE
			       : instruction->access & ACCESS_STORE;
	if (value_is_on_stack(analysis, address))
		objects_on_stack(analysis, address, index, true, &facts);
	else
		solver_facts(analysis, address, index, &facts);

	enum choice choice = fact_set_choose(&facts, found.shape, &found.reading);

	if (choice == CHOICE_NONE)
		found.outcome = explain(analysis, instruction, address);
	else
		found.outcome = choice == CHOICE_MADE ? RECOVERY_TYPED : RECOVERY_AMBIGUOUS;
	return found;
}
