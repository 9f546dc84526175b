#include "report/recovery/access_shape.h"

enum {
	LOOK_AHEAD = 4
};

static bool is_integer_arithmetic(const struct instruction *instruction)
{
	switch (instruction->operation) {
	case OP_ADD:
	case OP_SUBTRACT:
	case OP_MULTIPLY:
	case OP_PRODUCT:
	case OP_SHIFT_LEFT:
	case OP_SHIFT_RIGHT:
	case OP_NEGATE:
	case OP_EXTEND:
	case OP_COMPARE:
	case OP_TEST:
	case OP_LEA:
		return true;
	default:
		return false;
	}
}

static bool used_as_integer(const struct flow_graph *graph, uint32_t load)
{
	uint8_t reg = graph->instructions.at[load].target;

	for (uint32_t i = load + 1; i < graph->instructions.count && i <= load + LOOK_AHEAD &&
				    graph->entries[i] == ENTERED_FROM_ABOVE;
	     i++) {
		const struct instruction *next = &graph->instructions.at[i];

		if (next->memory.base == reg || next->memory.index == reg)
			return true;
		if (next->source == reg || next->written & BIT(reg) || next->target == reg ||
		    next->flow != FLOW_NEXT)
			return is_integer_arithmetic(next) &&
			       (next->source == reg ||
				(next->target == reg && next->operation != OP_LEA &&
				 next->operation != OP_EXTEND && next->operation != OP_MULTIPLY));
	}
	return false;
}

static bool made_as_integer(const struct flow_graph *graph, uint32_t store)
{
	uint8_t reg = graph->instructions.at[store].source;

	for (uint32_t i = store; store - i < LOOK_AHEAD && graph->entries[i] == ENTERED_FROM_ABOVE;
	     i--) {
		const struct instruction *previous = &graph->instructions.at[i - 1];

		if (previous->written & BIT(reg) || previous->flow == FLOW_CALL)
			return is_integer_arithmetic(previous);
	}
	return false;
}

static enum value_class class_of(const struct flow_graph *graph, uint32_t index)
{
	const struct instruction *instruction = &graph->instructions.at[index];
	bool is_move = instruction->operation == OP_MOVE;

	if (is_integer_arithmetic(instruction) ||
	    (is_move && is_register(instruction->target) && used_as_integer(graph, index)) ||
	    (is_move && is_register(instruction->source) && made_as_integer(graph, index)))
		return CLASS_INTEGER;
	return instruction->flags & INSTRUCTION_FLOATING && instruction->memory.size <= 10
		       ? CLASS_FLOAT
		       : CLASS_ANY;
}

/* For a load that is shifted and masked in place, and so can't be on its way back to memory. */
static uint64_t bits_kept_after_load(const struct flow_graph *graph, uint32_t index)
{
	uint8_t reg = graph->instructions.at[index].target;
	unsigned shift = 0;

	for (uint32_t i = index + 1; i < graph->instructions.count && i <= index + LOOK_AHEAD &&
				     graph->entries[i] == ENTERED_FROM_ABOVE;
	     i++) {
		const struct instruction *next = &graph->instructions.at[i];
		bool by_constant = next->target == reg && next->source == OPERAND_IMMEDIATE;

		if (next->flow != FLOW_NEXT || next->source == reg || next->memory.base == reg ||
		    next->memory.index == reg)
			break;
		if (next->target != reg)
			continue;
		if (by_constant && next->operation == OP_SHIFT_RIGHT &&
		    shift + next->immediate < 64) {
			shift += next->immediate;
			continue;
		}
		/* A mask of low bits extracts a field; any other may be clearing one. */
		if (by_constant && next->operation == OP_AND && next->immediate > 0 &&
		    !(next->immediate & (next->immediate + 1)) && shift)
			return (uint64_t)next->immediate << shift;
		break;
	}
	return shift ? UINT64_MAX << shift : 0;
}

static uint64_t bits_of(const struct flow_graph *graph, uint32_t index)
{
	const struct instruction *instruction = &graph->instructions.at[index];
	enum operation operation = instruction->operation;

	if (instruction->target == OPERAND_MEMORY && instruction->source == OPERAND_IMMEDIATE) {
		if (operation == OP_OR || operation == OP_XOR || operation == OP_TEST)
			return instruction->immediate;
		return operation == OP_AND ? ~instruction->immediate : 0;
	}
	if ((operation == OP_MOVE || operation == OP_EXTEND) && is_register(instruction->target))
		return bits_kept_after_load(graph, index);
	return 0;
}

struct access_shape access_shape_of(const struct flow_graph *graph, uint32_t index)
{
	const struct instruction *instruction = &graph->instructions.at[index];

	return (struct access_shape){
		.bits = bits_of(graph, index),
		.size = MAX(instruction->memory.size, 1),
		.value_class = class_of(graph, index),
	};
}
