/* What the effects of one instruction do to the values in registers and stack slots. */
#include "report/recovery/analysis.h"

/* Keys for the roots that an instruction makes on its way, past every slot's. */
enum {
	INDEXED_ADDRESS = 1 << 16,
	SEGMENT_ADDRESS,
	LOADED_OPERAND,
	KEYS_PER_ACCESS = 3,
};

enum {
	VECTOR_LOOK_BACK = 4
};

struct step {
	struct analysis *analysis;
	const struct effects *effects;
	struct instruction_values *values;
	uint32_t index;
	struct value *state;
	struct value *slots; /* its second part */
};

static const struct value zero = { ROOT_ZERO, 0 };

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

	if (value.offset || root->kind != ROOT_IS_SUM || !value_equal(root->a, zero))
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
	const struct root *inner = root_of(step->analysis, a);

	/* As in p + 16 * i - i. */
	if (!narrow && inner->kind == ROOT_IS_SUM && !inner->narrow && value_equal(inner->b, b) &&
	    inner->a.root != ROOT_ZERO && inner->key.place != step->index)
		return sum(step, location, value_plus(inner->a, a.offset), b,
			   factor + inner->factor, false);
	struct value known =
		values_find_sum(step->analysis, step->values->registers,
				narrow ? 0 : step->analysis->arch->register_count, a, b, factor);

	if (known.root && step->analysis->values.roots.at[known.root].key.place != step->index)
		return known;
	int64_t a_factor = 1, b_factor = factor;
	struct value a_base = unscaled(step->analysis, a, &a_factor),
		     b_base = unscaled(step->analysis, b, &b_factor);

	if (value_equal(a_base, b_base)) {
		a = zero;
		b = b_base;
		factor = a_factor + b_factor;
	} else if (value_equal(a, zero)) {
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

static struct value address_of(const struct step *step, uint32_t number)
{
	const struct memory_operand *operand = &step->effects->accesses[number].place;
	uint32_t indexed = INDEXED_ADDRESS + KEYS_PER_ACCESS * number;
	uint32_t segment = SEGMENT_ADDRESS + KEYS_PER_ACCESS * number;
	struct value address = { operand->form == ADDRESS_IN_BINARY ? ROOT_IMAGE : ROOT_ZERO, 0 };
	int64_t displacement = operand->displacement;

	if (operand->form == ADDRESS_OPAQUE ||
	    (operand->form == ADDRESS_PER_CPU && !step->analysis->is_kernel))
		return unknown(step, indexed);
	if (is_register(operand->base))
		address = step->values->registers[operand->base];
	if (operand->form == ADDRESS_PER_CPU) {
		struct value in_area =
			offset_from(step, segment, (struct value){ ROOT_PER_CPU, 0 }, displacement);

		address = sum(step, segment, in_area, address, 1, false);
		displacement = 0;
	}
	/* Which variable is meant depends on the displacement too. */
	if (address.root < FIXED_ROOTS || value_is_on_stack(step->analysis, address)) {
		address = offset_from(step, segment, address, displacement);
		displacement = 0;
	}
	if (operand->form == ADDRESS_IN_THREAD)
		address = sum(step, segment, (struct value){ ROOT_THREAD_POINTER, 0 }, address, 1,
			      false);
	if (is_register(operand->index))
		address = sum(step, indexed, address, step->values->registers[operand->index],
			      operand->scale, false);
	return offset_from(step, indexed, address, displacement);
}

static struct value *slot_at(const struct step *step, struct value address)
{
	const struct analysis *analysis = step->analysis;
	__auto_type slot = value_is_on_stack(analysis, address)
				   ? key_table_find(&analysis->values.slots, address)
				   : NULL;

	return slot ? &step->slots[slot - analysis->values.slots.at] : NULL;
}

static struct value load_from_got(const struct step *step, uint32_t location, uint64_t address)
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
			step, location,
			(struct root){ .kind = ROOT_IS_IMPORT, .a = { ROOT_IMAGE, address } });
	return (struct value){ 0 };
}

static struct value load(const struct step *step, uint32_t number)
{
	struct value address = step->values->addresses[number], *slot = slot_at(step, address),
		     value = { 0 };
	uint32_t location = LOADED_OPERAND + KEYS_PER_ACCESS * number;

	if (step->effects->accesses[number].place.size != 8)
		return unknown(step, location);
	if (value_equal(address, (struct value){ ROOT_THREAD_POINTER, 0 }) &&
	    !step->analysis->arch->thread_header_size)
		value = address;
	else if (objects_hold_per_cpu_base(step->analysis, address))
		value = (struct value){ ROOT_PER_CPU, 0 };
	else if (address.root == ROOT_IMAGE)
		value = load_from_got(step, location, (int64_t)address.offset);
	else if (slot)
		value = *slot;
	if (!value.root)
		value = new_root(step, location,
				 (struct root){ .kind = ROOT_IS_LOAD, .a = address });
	if (slot)
		*slot = value;
	return step->values->loaded[number] = value;
}

static struct value operand_value(const struct step *step, const struct effect *effect,
				  uint8_t operand)
{
	if (is_register(operand))
		return step->values->registers[operand];
	if (is_memory(operand))
		return load(step, operand - OPERAND_MEMORY);
	if (operand == OPERAND_IMMEDIATE)
		return offset_from(step, LOADED_OPERAND, zero, effect->immediate);
	return operand == OPERAND_NONE ? zero : unknown(step, LOADED_OPERAND);
}

static struct value masked(const struct step *step, uint32_t location, const struct effect *effect)
{
	int64_t mask = effect->immediate;

	return new_root(step, location,
			(struct root){
				.kind = ROOT_IS_MULTIPLE,
				.factor = mask ? BIT(MIN(__builtin_ctzll(mask), 30)) : 1,
				.is_stack = effect->to == step->analysis->arch->stack_pointer,
			});
}

static struct value product_sum(const struct step *step, uint32_t location,
				const struct effect *effect, struct value a, struct value b)
{
	struct value addend = operand_value(step, effect, effect->addend);
	struct value number = a.root == ROOT_ZERO ? a : b, other = a.root == ROOT_ZERO ? b : a;

	if (number.root != ROOT_ZERO) {
		other = unknown(step, LOADED_OPERAND);
		number.offset = 1;
	}
	return sum(step, location, addend, other, (int64_t)effect->factor * number.offset,
		   effect->width != 8);
}

/* A large constant is built a part at a time. */
static struct value inserted(const struct step *step, uint32_t location,
			     const struct effect *effect, struct value into)
{
	if (into.root != ROOT_ZERO || effect->b != OPERAND_NONE)
		return unknown(step, location);
	uint64_t number = (into.offset & ~effect->immediate) |
			  (uint64_t)effect->factor << __builtin_ctzll(effect->immediate);

	return offset_from(step, location, zero, extended(number, -effect->width));
}

/* For the effects that use the values of both operands. */
static struct value combine(const struct step *step, uint32_t location, const struct effect *effect)
{
	struct value a = operand_value(step, effect, effect->a);
	struct value b = operand_value(step, effect, effect->b);
	bool narrow = effect->width != 8;

	if (effect->b_extension && b.root == ROOT_ZERO)
		b = offset_from(step, LOADED_OPERAND, zero,
				extended(b.offset, effect->b_extension));
	else if (effect->b_extension % 4)
		b = unknown(step, LOADED_OPERAND);
	if (effect->kind == EFFECT_PRODUCT_SUM)
		return product_sum(step, location, effect, a, b);
	if (effect->kind == EFFECT_SUM)
		return sum(step, location, a, b, effect->factor, narrow);
	if (effect->kind == EFFECT_CHOICE)
		return new_root(
			step, location,
			(struct root){ .kind = ROOT_IS_CHOICE, .a = a, .b = b, .narrow = narrow });
	return b.root == ROOT_ZERO ? sum(step, location, zero, a, b.offset, narrow)
				   : unknown(step, location);
}

/* The address of the only load of two words shortly before, in the same block; or ROOT_UNKNOWN. */
static struct value pair_just_loaded(const struct step *step)
{
	const struct analysis *analysis = step->analysis;
	uint32_t first = analysis->blocks.at[analysis->blocks.of_instruction[step->index]].first;
	struct value found = { 0 };

	for (uint32_t i = step->index; i-- > first && step->index - i <= VECTOR_LOOK_BACK;) {
		const struct memory_access *access = analysis->effects[i].accesses;

		if (!analysis->effects[i].access_count || access->kinds != ACCESS_LOAD ||
		    access->place.size != 16)
			continue;
		if (found.root)
			return (struct value){ 0 };
		found = analysis->values.at[i].addresses[0];
	}
	return found;
}

/* RULE_VECTOR_WORD */
static struct value word_of_vector(const struct step *step, uint32_t location)
{
	struct value pair = pair_just_loaded(step), words[2];

	if (!pair.root)
		return unknown(step, location);
	for (int i = 0; i < 2; i++)
		words[i] = new_root(
			step, LOADED_OPERAND + KEYS_PER_ACCESS * i,
			(struct root){ .kind = ROOT_IS_LOAD, .a = value_plus(pair, 8 * i) });
	return new_root(step, location,
			(struct root){ .kind = ROOT_IS_CHOICE, .a = words[0], .b = words[1] });
}

/* The value that the effect gives to `location`. */
static struct value compute(const struct step *step, uint32_t location, const struct effect *effect)
{
	struct value a = is_register(effect->a) ? step->values->registers[effect->a] : zero;
	bool narrow = effect->width != 8;

	if (effect->kind == EFFECT_BOOLEAN)
		return new_root(
			step, location,
			(struct root){ .kind = ROOT_IS_BOOLEAN, .narrow = !value_equal(a, zero) });
	if (effect->kind == EFFECT_EXTEND && !a.offset &&
	    root_of(step->analysis, a)->kind == ROOT_IS_BOOLEAN)
		return new_root(step, location, (struct root){ .kind = ROOT_IS_BOOLEAN });
	switch (effect->width < 4 ? EFFECT_OTHER : effect->kind) {
	case EFFECT_COPY:
		if (!narrow || effect->a == OPERAND_IMMEDIATE || effect->a == OPERAND_NONE)
			return operand_value(step, effect, effect->a);
		/* fallthrough */
	case EFFECT_EXTEND:
		return is_register(effect->a) ? sum(step, location, zero, a, 1, true)
					      : unknown(step, location);
	case EFFECT_ADDRESS:
		a = address_of(step, effect->a - OPERAND_MEMORY);
		step->values->addresses[effect->a - OPERAND_MEMORY] = a;
		return narrow ? sum(step, location, zero, a, 1, true) : a;
	case EFFECT_SUM:
	case EFFECT_PRODUCT_SUM:
	case EFFECT_CHOICE:
		return combine(step, location, effect);
	case EFFECT_INSERT:
		return inserted(step, location, effect, a);
	case EFFECT_PRODUCT:
		return is_register(effect->b) ? combine(step, location, effect)
					      : unknown(step, location);
	case EFFECT_MASK:
		return effect->b == OPERAND_IMMEDIATE ? masked(step, location, effect)
						      : unknown(step, location);
	default:
		return !narrow && effect->b == OPERAND_OTHER && !step->effects->access_count
			       ? word_of_vector(step, location)
			       : unknown(step, location);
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
			step->slots[i] = (struct value){ 0 };
	}
}

static int64_t repeat_count(const struct step *step)
{
	if (!is_register(step->effects->repeats))
		return 1;
	struct value count = step->values->registers[step->effects->repeats];

	return count.root == ROOT_ZERO ? count.offset : INT32_MAX;
}

static void store(const struct step *step, uint32_t number)
{
	const struct memory_access *access = &step->effects->accesses[number];
	const struct effect *effect = effects_setting(step->effects, OPERAND_MEMORY + number);
	struct value address = step->values->addresses[number], value = { 0 };
	struct value *slot = slot_at(step, address);

	if (slot && effect && effect->width == 8 && !is_register(step->effects->repeats)) {
		if (access->kinds & ACCESS_LOAD)
			load(step, number);
		value = compute(step, slot - step->state, effect);
	}
	forget_slots(step, address, repeat_count(step) * access->place.size);
	if (slot)
		*slot = value;
}

/* Both __tls_get_addr and a descriptor's function take the address of a pair of GOT slots. */
static const struct relocation *thread_local_pair(const struct step *step)
{
	struct value pair = step->state[step->analysis->convention->arguments.at[0]];

	return pair.root == ROOT_IMAGE ? binary_relocation(step->analysis->binary, pair.offset)
				       : NULL;
}

static struct value thread_local_result(const struct step *step, const struct relocation *pair)
{
	uint64_t offset = 0;

	if (!pair || (*pair->symbol && !pair->is_defined))
		return (struct value){ 0 };
	if (pair->kind == RELOCATION_THREAD_DESCRIPTOR)
		offset = pair->symbol_value + pair->addend;
	else if (pair->kind != RELOCATION_THREAD_MODULE)
		return (struct value){ 0 };
	else if (*pair->symbol)
		offset = pair->symbol_value;
	else
		elf_file_read(step->analysis->binary->file, pair->address + 8, &offset,
			      sizeof(offset));
	return (struct value){ ROOT_THREAD_BLOCK, offset };
}

static void call(const struct step *step, const struct instruction *instruction,
		 const struct slot_set *escaped)
{
	uint8_t result = step->analysis->convention->result;
	const struct relocation *pair = thread_local_pair(step);
	struct value thread_local = thread_local_result(step, pair);
	uint64_t changed = pair && pair->kind == RELOCATION_THREAD_DESCRIPTOR
				   ? BIT(result) | instruction->written
				   : calls_changed_registers(step->analysis, instruction);

	if (instruction->target == OPERAND_MEMORY)
		load(step, 0);
	for (; changed; changed &= changed - 1) {
		uint32_t reg = __builtin_ctzll(changed);

		step->state[reg] = new_root(
			step, reg,
			(struct root){ .kind = reg == result || go_is_analysed(step->analysis)
						       ? ROOT_IS_RESULT
						       : ROOT_IS_OPAQUE });
	}
	if (thread_local.root)
		step->state[result] = thread_local;
	for (size_t i = 0; i < step->analysis->values.slots.count; i++)
		if (slot_set_has(escaped, i))
			step->slots[i] = (struct value){ 0 };
}

void values_transfer(struct analysis *analysis, uint32_t index, struct value *state,
		     const struct slot_set *escaped)
{
	const struct instruction *instruction = &analysis->graph->instructions.at[index];
	const struct effects *effects = &analysis->effects[index];
	size_t registers = analysis->arch->register_count;
	struct step step = { analysis, effects, &analysis->values.at[index],
			     index,    state,	state + registers };

	memcpy(step.values->registers, state, registers * sizeof(*state));
	memset(step.values->loaded, 0, sizeof(step.values->loaded));
	for (uint32_t number = 0; number < effects->access_count; number++)
		if (effects->accesses[number].kinds)
			step.values->addresses[number] = address_of(&step, number);
	if (instruction->flow == FLOW_CALL) {
		call(&step, instruction, escaped);
		return;
	}
	/* Registers first, so that their loads see the slots as they were before any store. */
	each_effect(effect, effects)
		if (is_register(effect->to))
			state[effect->to] = compute(&step, effect->to, effect);
	for (uint32_t number = 0; number < effects->access_count; number++)
		if (effects->accesses[number].kinds & ACCESS_STORE)
			store(&step, number);
	if (instruction_may_hide_access(instruction))
		memset(step.slots, 0, analysis->values.slots.count * sizeof(*step.slots));
	for (uint64_t left = effects->clobbered; left; left &= left - 1)
		state[__builtin_ctzll(left)] = unknown(&step, __builtin_ctzll(left));
}
