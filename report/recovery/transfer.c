/* What one instruction does to the values in registers and stack slots. */
#include "report/recovery/analysis.h"

/* Keys for the roots that an instruction makes on its way, past every slot's. */
enum {
	INDEXED_ADDRESS = 1 << 16,
	SEGMENT_ADDRESS,
	LOADED_OPERAND,
};

struct step {
	struct analysis *analysis;
	const struct instruction *instruction;
	struct instruction_values *values;
	uint32_t index;
	struct value *state;
};

static struct value new_root(const struct step *step, uint32_t location, struct root root)
{
	root.key = (struct root_key){ step->index, location };
	return values_new_root(step->analysis, step->analysis->blocks.of_instruction[step->index],
			       root);
}

static struct value unknown(const struct step *step, uint32_t location)
{
	return new_root(step, location, (struct root){ .kind = ROOT_IS_OPAQUE });
}

static struct value offset_from(const struct step *step, uint32_t location, struct value value,
				int64_t addend)
{
	int64_t offset;

	if (!value.root || __builtin_add_overflow(addend, value.offset, &offset) ||
	    offset != (int32_t)offset)
		return unknown(step, location);
	return (struct value){ value.root, offset };
}

/* Sees through a value that is only a multiple of another, as in x * 8 - x. */
static struct value unscaled(const struct analysis *analysis, struct value value, int64_t *factor)
{
	const struct root *root = root_of(analysis, value);

	if (value.offset || root->kind != ROOT_IS_SUM ||
	    !value_equal(root->a, (struct value){ ROOT_ZERO, 0 }))
		return value;
	*factor *= root->factor;
	return root->b;
}

/* a + factor * b */
static struct value sum(const struct step *step, uint32_t location, struct value a, struct value b,
			int64_t factor, bool narrow)
{
	if (b.root == ROOT_ZERO && (!narrow || a.root == ROOT_ZERO))
		return offset_from(step, location, a, factor * b.offset);
	if (factor == 1 && !narrow && a.root == ROOT_PER_CPU && b.root == ROOT_IMAGE)
		return offset_from(step, location, a, b.offset);
	if (factor == 1 && !narrow && a.root == ROOT_IMAGE && b.root == ROOT_PER_CPU)
		return offset_from(step, location, b, a.offset);
	if (factor == 1 && !narrow && b.root < FIXED_ROOTS &&
	    (a.root >= FIXED_ROOTS || a.root == ROOT_THREAD_POINTER))
		return sum(step, location, b, a, 1, false);
	if (factor == 1 && !narrow &&
	    (a.root == ROOT_ZERO || (a.root == ROOT_THREAD_BLOCK && b.root == ROOT_THREAD_POINTER)))
		return a.root == ROOT_ZERO ? offset_from(step, location, b, a.offset) : a;
	if (factor == -1 && a.root == b.root)
		return offset_from(step, location, (struct value){ ROOT_ZERO, a.offset },
				   -(int64_t)b.offset);
	struct value known = values_find_sum(step->analysis, step->state,
					     narrow ? 0 : REGISTER_COUNT, a, b, factor);

	if (known.root && step->analysis->values.roots.at[known.root].key.place != step->index)
		return known;
	int64_t a_factor = 1, b_factor = factor;
	struct value a_base = unscaled(step->analysis, a, &a_factor),
		     b_base = unscaled(step->analysis, b, &b_factor);

	if (value_equal(a_base, b_base)) {
		a = (struct value){ ROOT_ZERO, 0 };
		b = b_base;
		factor = a_factor + b_factor;
	} else if (value_equal(a, (struct value){ ROOT_ZERO, 0 })) {
		b = b_base;
		factor = b_factor;
	}
	if (factor != (int32_t)factor)
		return unknown(step, location);
	/* 0 + 1 * b stands for a 32-bit copy of b, which is no pointer. */
	narrow |= a.root == ROOT_ZERO && factor == 1;
	return new_root(
		step, location,
		(struct root){
			.kind = ROOT_IS_SUM, .a = a, .b = b, .factor = factor, .narrow = narrow });
}

static struct value address_of(const struct step *step)
{
	const struct memory_operand *operand = &step->instruction->memory;
	struct value address = { operand->form == ADDRESS_IN_BINARY ? ROOT_IMAGE : ROOT_ZERO, 0 };
	int64_t displacement = operand->displacement;

	if (operand->form == ADDRESS_OPAQUE ||
	    (operand->form == ADDRESS_PER_CPU && !step->analysis->is_kernel))
		return unknown(step, INDEXED_ADDRESS);
	if (is_register(operand->base))
		address = step->state[operand->base];
	if (operand->form == ADDRESS_PER_CPU) {
		struct value in_area = offset_from(step, SEGMENT_ADDRESS,
						   (struct value){ ROOT_PER_CPU, 0 }, displacement);

		address = sum(step, SEGMENT_ADDRESS, in_area, address, 1, false);
		displacement = 0;
	}
	/* Which variable is meant depends on the displacement too. */
	if (address.root < FIXED_ROOTS || value_is_on_stack(step->analysis, address)) {
		address = offset_from(step, SEGMENT_ADDRESS, address, displacement);
		displacement = 0;
	}
	if (operand->form == ADDRESS_IN_THREAD)
		address = sum(step, SEGMENT_ADDRESS, (struct value){ ROOT_THREAD_POINTER, 0 },
			      address, 1, false);
	if (is_register(operand->index))
		address = sum(step, INDEXED_ADDRESS, address, step->state[operand->index],
			      operand->scale, false);
	return offset_from(step, INDEXED_ADDRESS, address, displacement);
}

static struct value *slot_at(const struct step *step, struct value address)
{
	const struct analysis *analysis = step->analysis;
	__auto_type slot = value_is_on_stack(analysis, address)
				   ? key_table_find(&analysis->values.slots, address)
				   : NULL;

	return slot ? &step->state[REGISTER_COUNT + (slot - analysis->values.slots.at)] : NULL;
}

static struct value load_from_got(const struct step *step, uint64_t address)
{
	struct binary *binary = step->analysis->binary;
	const struct relocation *relocation = binary_relocation(binary, address);
	uint64_t target;

	if (relocation && relocation->kind == RELOCATION_THREAD_OFFSET &&
	    (!*relocation->symbol || relocation->is_defined))
		return (struct value){ ROOT_THREAD_BLOCK,
				       relocation->symbol_value + relocation->addend };
	if (binary_read_got(binary, address, &target) && target <= INT32_MAX)
		return (struct value){ ROOT_IMAGE, target };
	if (relocation && relocation->kind == RELOCATION_GOT_ENTRY)
		return new_root(
			step, LOADED_OPERAND,
			(struct root){ .kind = ROOT_IS_IMPORT, .a = { ROOT_IMAGE, address } });
	return (struct value){ 0 };
}

static struct value load(const struct step *step)
{
	struct value address = step->values->address, *slot = slot_at(step, address), value = { 0 };

	if (step->instruction->memory.size != 8)
		return unknown(step, LOADED_OPERAND);
	/* The first word at the thread pointer is that pointer. */
	if (value_equal(address, (struct value){ ROOT_THREAD_POINTER, 0 }))
		value = address;
	else if (objects_hold_per_cpu_base(step->analysis, address))
		value = (struct value){ ROOT_PER_CPU, 0 };
	else if (address.root == ROOT_IMAGE)
		value = load_from_got(step, (int64_t)address.offset);
	else if (slot)
		value = *slot;
	if (!value.root)
		value = new_root(step, LOADED_OPERAND,
				 (struct root){ .kind = ROOT_IS_LOAD, .a = address });
	if (slot)
		*slot = value;
	return step->values->loaded = value;
}

static struct value operand_value(const struct step *step, uint8_t operand)
{
	if (is_register(operand))
		return step->state[operand];
	if (operand == OPERAND_MEMORY)
		return load(step);
	if (operand == OPERAND_IMMEDIATE)
		return offset_from(step, LOADED_OPERAND, (struct value){ ROOT_ZERO, 0 },
				   step->instruction->immediate);
	return unknown(step, LOADED_OPERAND);
}

static struct value masked(const struct step *step, uint32_t location)
{
	int64_t mask = step->instruction->immediate;

	return new_root(step, location,
			(struct root){
				.kind = ROOT_IS_MULTIPLE,
				.factor = mask ? BIT(MIN(__builtin_ctzll(mask), 30)) : 1,
				.is_stack = step->instruction->target == RSP,
			});
}

/* The new value of the first operand, which holds `old`. */
static struct value compute(const struct step *step, uint32_t location, struct value old)
{
	const struct instruction *instruction = step->instruction;
	const struct value zero = { ROOT_ZERO, 0 };
	bool narrow = instruction->width != 8,
	     by_constant = instruction->source == OPERAND_IMMEDIATE;

	if (instruction->operation == OP_SET_IF)
		return new_root(step, location,
				(struct root){ .kind = ROOT_IS_BOOLEAN,
					       .narrow = !value_equal(old, zero) });
	if (instruction->operation == OP_EXTEND && is_register(instruction->source) &&
	    !step->state[instruction->source].offset &&
	    step->analysis->values.roots.at[step->state[instruction->source].root].kind ==
		    ROOT_IS_BOOLEAN)
		return new_root(step, location, (struct root){ .kind = ROOT_IS_BOOLEAN });
	switch (instruction->width < 4 ? OP_OTHER : instruction->operation) {
	case OP_MOVE:
		if (!narrow || by_constant)
			return operand_value(step, instruction->source);
		/* fallthrough */
	case OP_EXTEND:
		return is_register(instruction->source)
			       ? sum(step, location, zero, step->state[instruction->source], 1,
				     true)
			       : unknown(step, location);
	case OP_LEA:
		return narrow ? sum(step, location, zero, step->values->address, 1, true)
			      : step->values->address;
	case OP_ADD:
	case OP_SUBTRACT:
		return sum(step, location, old, operand_value(step, instruction->source),
			   instruction->operation == OP_ADD ? 1 : -1, narrow);
	case OP_MULTIPLY:
		return sum(step, location, zero, operand_value(step, instruction->source),
			   instruction->immediate, narrow);
	case OP_SHIFT_LEFT:
		return by_constant && (uint64_t)instruction->immediate < 31
			       ? sum(step, location, zero, old, BIT(instruction->immediate), narrow)
			       : unknown(step, location);
	case OP_PRODUCT:
		if (is_register(instruction->source) &&
		    step->state[instruction->source].root == ROOT_ZERO &&
		    instruction->written == BIT(instruction->target))
			return sum(step, location, zero, old,
				   step->state[instruction->source].offset, narrow);
		return unknown(step, location);
	case OP_NEGATE:
		return sum(step, location, zero, old, -1, narrow);
	case OP_AND:
		return by_constant ? masked(step, location) : unknown(step, location);
	case OP_XOR:
		return instruction->source == instruction->target ? zero : unknown(step, location);
	case OP_CONDITIONAL_MOVE:
		return new_root(step, location,
				(struct root){ .kind = ROOT_IS_CHOICE,
					       .a = old,
					       .b = operand_value(step, instruction->source),
					       .narrow = narrow });
	case OP_EXCHANGE:
		return narrow ? unknown(step, location) : operand_value(step, instruction->source);
	default:
		return unknown(step, location);
	}
}

static void forget_slots(const struct step *step, struct value address, int64_t size)
{
	const struct analysis *analysis = step->analysis;

	for (size_t i = 0; value_is_on_stack(analysis, address) && i < analysis->values.slots.count;
	     i++) {
		struct value slot = analysis->values.slots.at[i].key;

		if (slot.root == address.root && slot.offset + 8 > address.offset &&
		    slot.offset < address.offset + size)
			step->state[REGISTER_COUNT + i] = (struct value){ 0 };
	}
}

static void store(const struct step *step)
{
	const struct instruction *instruction = step->instruction;
	bool pushes = instruction->operation == OP_PUSH,
	     repeats = instruction->flags & INSTRUCTION_REPEATS;
	struct value address = step->values->address, value = { 0 };

	if (pushes)
		address = value_plus(step->state[RSP], -8);
	else if (instruction->operation == OP_STRING_COPY)
		address = step->state[RDI];
	struct value *slot = slot_at(step, address);

	if (slot && pushes)
		value = operand_value(step, instruction->target);
	else if (slot && instruction->width == 8 && instruction->target == OPERAND_MEMORY &&
		 !repeats)
		value = compute(step, slot - step->state,
				instruction->access & ACCESS_LOAD ? load(step) : value);
	int64_t count = !repeats			     ? 1
			: step->state[RCX].root == ROOT_ZERO ? step->state[RCX].offset
							     : INT32_MAX;

	forget_slots(step, address, count * (pushes ? 8 : instruction->memory.size));
	if (slot)
		*slot = value;
}

/* __tls_get_addr takes a pair of GOT slots: a module, and an offset in its block. */
static struct value thread_local_result(const struct step *step)
{
	struct binary *binary = step->analysis->binary;
	struct value pair = step->state[RDI];
	const struct relocation *module =
		pair.root == ROOT_IMAGE ? binary_relocation(binary, pair.offset) : NULL;
	uint64_t offset = 0;

	if (!module || module->kind != RELOCATION_THREAD_MODULE ||
	    (*module->symbol && !module->is_defined))
		return (struct value){ 0 };
	if (*module->symbol)
		offset = module->symbol_value;
	else
		elf_file_read(binary->file, pair.offset + 8, &offset, sizeof(offset));
	return (struct value){ ROOT_THREAD_BLOCK, offset };
}

static void call(const struct step *step, const bool *escaped)
{
	struct value result = thread_local_result(step);
	uint32_t changed = calls_changed_registers(step->analysis, step->instruction);

	if (step->instruction->target == OPERAND_MEMORY)
		load(step);
	for (uint32_t reg = 0; reg < REGISTER_COUNT; reg++)
		if (changed & BIT(reg))
			step->state[reg] =
				new_root(step, reg,
					 (struct root){ .kind = reg == RAX ? ROOT_IS_RESULT
									   : ROOT_IS_OPAQUE });
	if (result.root)
		step->state[RAX] = result;
	for (size_t i = 0; i < step->analysis->values.slots.count; i++)
		if (escaped[i])
			step->state[REGISTER_COUNT + i] = (struct value){ 0 };
}

static void write_registers(const struct step *step, struct value result)
{
	const struct instruction *instruction = step->instruction;
	const struct value *before = step->values->registers;
	struct value *state = step->state;

	for (uint32_t written = instruction->written; written; written &= written - 1) {
		uint32_t reg = __builtin_ctz(written);

		state[reg] = reg == instruction->target ? result : unknown(step, reg);
	}
	if (instruction->operation == OP_PUSH || instruction->operation == OP_POP)
		state[RSP] = value_plus(before[RSP], instruction->operation == OP_PUSH ? -8 : 8);
	else if (instruction->operation == OP_LEAVE)
		state[RSP] = value_plus(before[RBP], 8);
	else if (instruction->operation == OP_EXCHANGE && instruction->width == 8 &&
		 is_register(instruction->source) && is_register(instruction->target))
		state[instruction->source] = before[instruction->target];
}

void values_transfer(struct analysis *analysis, uint32_t index, struct value *state,
		     const bool *escaped)
{
	const struct instruction *instruction = &analysis->graph->instructions.at[index];
	struct step step = { analysis, instruction, &analysis->values.at[index], index, state };
	struct value result = { 0 };

	memcpy(step.values->registers, state, sizeof(step.values->registers));
	step.values->loaded = (struct value){ 0 };
	if (instruction->access || instruction->operation == OP_LEA)
		step.values->address = address_of(&step);
	if (instruction->flow == FLOW_CALL) {
		call(&step, escaped);
		return;
	}
	if (is_register(instruction->target) && instruction->written & BIT(instruction->target))
		result = instruction->operation == OP_POP
				 ? load(&step)
				 : compute(&step, instruction->target, state[instruction->target]);
	if (instruction->access & ACCESS_STORE || instruction->operation == OP_PUSH)
		store(&step);
	write_registers(&step, result);
}
