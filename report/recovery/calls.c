#include "report/recovery/analysis.h"

enum {
	LARGEST_LEAF = 256,
	LARGEST_ANALYSED_CALLEE = 512,
};

bool calls_is_call(const struct analysis *analysis, const struct instruction *instruction)
{
	bool is_tail_call = instruction->flow == FLOW_INDIRECT_JUMP ||
			    (instruction->flow == FLOW_JUMP &&
			     flow_graph_find(analysis->graph, instruction->immediate) == NO_ID);

	return instruction->flow == FLOW_CALL || is_tail_call;
}

static const struct prototype *look_up_callee(const struct analysis *analysis,
					      const struct instruction *call)
{
	const struct prototype *prototype = NULL;
	uint64_t target = call->immediate;

	if (call->target == OPERAND_IMMEDIATE ||
	    binary_read_got(analysis->binary, call->memory.displacement, &target))
		prototype = debug_info_prototype_at(analysis->debug_info, target);
	const char *name = prototype ? "" : flow_graph_callee_name(analysis->binary, call);

	return *name ? debug_info_prototype_declared(analysis->debug_info, call->address, name)
		     : prototype;
}

/* Each call is asked about several times, and other threads wait for the debug info. */
static const struct prototype *direct_prototype(struct analysis *analysis,
						const struct instruction *call)
{
	bool added, is_through_got = call->target != OPERAND_IMMEDIATE;
	struct known_prototype *known = key_table_add(
		&analysis->calls.prototypes, &added,
		{ is_through_got ? call->memory.displacement : call->immediate, is_through_got });

	if (added && analysis->debug_info)
		known->prototype = look_up_callee(analysis, call);
	return known->prototype;
}

const struct vtable_entry *calls_vtable_entry(struct analysis *analysis, struct value loaded,
					      uint32_t index, struct value *object)
{
	const struct root *slot = root_of(analysis, loaded), *table = root_of(analysis, slot->a);
	const struct vtable_entry *entry = NULL;
	struct fact_set classes = { 0 };

	if (loaded.offset || slot->kind != ROOT_IS_LOAD || table->kind != ROOT_IS_LOAD)
		return NULL;
	*object = table->a;
	solver_facts(analysis, *object, index, &classes);
	each_fact(class, &classes)
		if (!entry && !class->position && !class->stride && type_is_aggregate(class->type))
			entry = type_vtable_entry(class->type, slot->a.offset);
	return entry;
}

const struct prototype *calls_prototype(struct analysis *analysis, uint32_t index)
{
	const struct instruction *call = &analysis->graph->instructions.at[index];
	struct fact_set targets = { 0 };

	if (call->target == OPERAND_IMMEDIATE || (call->memory.form == ADDRESS_IN_BINARY &&
						  is_in_got(analysis, call->memory.displacement)))
		return direct_prototype(analysis, call);
	if (!analysis->solutions.of_root)
		return NULL;
	const struct instruction_values *values = &analysis->values.at[index];
	struct value object;
	const struct vtable_entry *entry = calls_vtable_entry(
		analysis,
		is_register(call->target) ? values->registers[call->target] : values->loaded[0],
		index, &object);

	if (entry)
		return entry->method;
	if (is_register(call->target))
		solver_facts(analysis, values->registers[call->target], index, &targets);
	else
		solver_pointees(analysis, values->addresses[0], index, &targets);
	each_fact(target, &targets)
		if (target->type->kind == TYPE_FUNCTION && !target->position && !target->stride)
			return type_prototype(target->type);
	return NULL;
}

const struct prototype *calls_own_prototype(const struct analysis *analysis)
{
	const struct prototype *own =
		analysis->debug_info
			? debug_info_prototype_at(analysis->debug_info, analysis->entry)
			: NULL;
	const struct symbol *symbol = binary_function_at(analysis->binary, analysis->entry);

	if (own || !analysis->context->declared_prototype || !symbol || !*symbol->name ||
	    symbol->binding == STB_LOCAL || symbol->target)
		return own;
	return analysis->context->declared_prototype(analysis->context->owner, symbol->name);
}

static uint64_t written_by_leaf(struct binary *binary, uint64_t address)
{
	const struct symbol *symbol = binary_function_at(binary, address);
	uint8_t code[LARGEST_LEAF];
	struct instruction instruction;
	uint64_t written = 0;

	if (!symbol || symbol->start != address || symbol->end - address > sizeof(code) ||
	    !binary_read_code(binary, address, code, symbol->end - address))
		return UINT64_MAX;
	for (uint64_t at = address; at < symbol->end; at += instruction.length) {
		if (!binary_arch(binary)->decode(code + (at - address), symbol->end - at, at,
						 &instruction) ||
		    instruction.flow == FLOW_CALL || instruction.flow == FLOW_INDIRECT_JUMP)
			return UINT64_MAX;
		if ((instruction.flow == FLOW_JUMP || instruction.flow == FLOW_BRANCH) &&
		    instruction.immediate - address >= symbol->end - address)
			return UINT64_MAX;
		written |= instruction.written;
	}
	return written;
}

/* RULE_LEAF_CALLEE */
uint64_t calls_changed_registers(struct analysis *analysis, const struct instruction *call)
{
	uint64_t caller_saved = analysis->convention->caller_saved;
	bool added;

	if (go_is_analysed(analysis))
		return go_changed_registers(analysis, call);
	/* Any function of the kernel may have been patched. */
	if (call->target != OPERAND_IMMEDIATE || analysis->is_kernel)
		return caller_saved;
	struct callee *callee = key_table_add(&analysis->calls.callees, &added, call->immediate);

	if (added)
		callee->changed_registers =
			(written_by_leaf(analysis->binary, call->immediate) & caller_saved) |
			analysis->convention->changed_on_the_way;
	return callee->changed_registers;
}

uint64_t calls_registers_to_solve(const struct analysis *analysis,
				  const struct instruction *instruction)
{
	const struct convention *convention = analysis->convention;
	uint64_t registers = 0;

	if (!analysis->context->solves_calls)
		return 0;
	if (instruction->flow == FLOW_RETURN)
		return BIT(convention->result);
	for (int i = 0; i < convention->arguments.count; i++)
		registers |= BIT(convention->arguments.at[i]);
	return calls_is_call(analysis, instruction) ? registers : 0;
}

bool calls_manages_memory(const char *name)
{
	/* Other mangled names have the word in their types and paths, as in std::allocator. */
	if (symbol_is_mangled(name))
		return !strncmp(name, "_Zd", 3) || !strncmp(name, "_Zn", 3) ||
		       strcasestr(name, "dealloc") || strcasestr(name, "free");
	return strcasestr(name, "alloc") || strcasestr(name, "free");
}

/* What holds at every return. Nothing does, if the function may leave by a jump. */
static struct fact_set returned_by(struct analysis *callee)
{
	struct fact_set all = { 0 };
	size_t returns = 0;

	for (uint32_t i = 0; i < callee->graph->instructions.count; i++) {
		const struct instruction *at = &callee->graph->instructions.at[i];
		struct value result = callee->values.at[i].registers[callee->convention->result];
		struct fact_set facts = { 0 };

		if (at->flow != FLOW_CALL && calls_is_call(callee, at))
			return facts;
		if (at->flow != FLOW_RETURN || value_equal(result, (struct value){ ROOT_ZERO, 0 }))
			continue;
		solver_facts(callee, result, i, &facts);
		if (returns++)
			fact_set_meet(&all, &facts, false);
		else
			all = facts;
	}
	return all;
}

/* RULE_CALLEE_RESULT */
void calls_add_returned(struct analysis *analysis, uint32_t index, struct fact_set *facts)
{
	const struct instruction *call = &analysis->graph->instructions.at[index];
	const struct symbol *symbol =
		call->target == OPERAND_IMMEDIATE
			? binary_function_at(analysis->binary, call->immediate)
			: NULL;
	struct recovery_context context = *analysis->context;
	bool added;

	if (context.is_for_result || analysis->is_kernel || !symbol || symbol->target ||
	    symbol->start != (uint64_t)call->immediate ||
	    symbol->end - symbol->start > LARGEST_ANALYSED_CALLEE ||
	    calls_manages_memory(symbol->name))
		return;
	struct known_result *known = key_table_add(&analysis->calls.results, &added, symbol->start);

	context.solves_calls = context.is_for_result = true;
	if (added) {
		AUTO(recovery_destroy_at)
		struct analysis *callee = recovery_analyse(&context, analysis->binary,
							   analysis->debug_info, symbol->start);

		known->facts = returned_by(callee);
	}
	/* Bytes, or a place in the middle of a struct, may be storage for anything. */
	each_fact(fact, &known->facts)
		if (!fact->type->is_byte && !fact->position && !fact->stride &&
		    !layout_is_storage((struct spot){ fact->type, 0, true }))
			fact_set_add_by(facts, *fact, RULE_CALLEE_RESULT);
}

void calls_free(struct calls *calls)
{
	key_table_free(&calls->callees);
	key_table_free(&calls->prototypes);
	key_table_free(&calls->results);
}
