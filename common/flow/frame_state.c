#include "common/flow/frame_state.h"

static const struct frame_value unknown = { .kind = VALUE_UNKNOWN };

void frame_state_init(struct frame_state *state)
{
	*state = (struct frame_state){ 0 };
	for (int reg = 0; reg < MOST_REGISTERS; reg++)
		state->registers[reg] = frame_value_of(reg);
}

static struct frame_value plus(struct frame_value value, int64_t addend)
{
	if (value.kind != VALUE_SUM || __builtin_add_overflow(value.offset, addend, &value.offset))
		return unknown;
	return value;
}

static size_t find_slot(const struct frame_state *state, struct frame_value address)
{
	size_t index = 0;

	while (index < state->slot_count &&
	       !frame_values_equal(state->slots[index].address, address))
		index++;
	return index;
}

struct frame_value frame_state_load(const struct frame_state *state, struct frame_value address)
{
	size_t index = find_slot(state, address);

	if (address.kind != VALUE_SUM)
		return unknown;
	if (index < state->slot_count)
		return state->slots[index].value;
	address.kind = VALUE_LOADED;
	return address;
}

/* Registers are saved first, so it is the later stores that go unnoted when there are many. */
static void store(struct frame_state *state, struct frame_value address, struct frame_value value)
{
	size_t index = find_slot(state, address);

	if (address.kind != VALUE_SUM || index == MOST_SLOTS)
		return;
	state->slot_count += index == state->slot_count;
	state->slots[index].address = address;
	state->slots[index].value = value;
}

static struct frame_value address_of(const struct frame_state *state, const struct effects *effects,
				     uint8_t operand)
{
	const struct memory_operand *place = &effects->accesses[operand - OPERAND_MEMORY].place;

	if (place->form != ADDRESS_PLAIN || !is_register(place->base) || is_register(place->index))
		return unknown;
	return plus(state->registers[place->base], place->displacement);
}

/* The size of a large frame may not fit in an instruction, and is put in a register first. */
static struct frame_value number_in(const struct frame_state *state, const struct effect *effect,
				    uint8_t operand)
{
	if (is_register(operand))
		return state->registers[operand];
	if (operand == OPERAND_NONE)
		return (struct frame_value){ .kind = VALUE_NUMBER };
	if (operand != OPERAND_IMMEDIATE || effect->immediate != (int32_t)effect->immediate ||
	    (effect->width != WORD && effect->immediate < 0))
		return unknown;
	return (struct frame_value){ .offset = effect->immediate, .kind = VALUE_NUMBER };
}

static struct frame_value result_of(const struct frame_state *state, const struct effects *effects,
				    const struct effect *effect)
{
	if (effect->kind == EFFECT_COPY && !is_register(effect->a) && !is_memory(effect->a))
		return number_in(state, effect, effect->a);
	if (effect->width != WORD)
		return unknown;
	if (effect->kind == EFFECT_ADDRESS)
		return address_of(state, effects, effect->a);
	if (effect->kind == EFFECT_COPY && is_memory(effect->a))
		return frame_state_load(state, address_of(state, effects, effect->a));
	if (effect->kind == EFFECT_COPY && is_register(effect->a))
		return state->registers[effect->a];
	if (effect->kind != EFFECT_SUM || !is_register(effect->a))
		return unknown;
	struct frame_value addend = number_in(state, effect, effect->b);

	return addend.kind == VALUE_NUMBER && !effect->b_extension
		       ? plus(state->registers[effect->a], (int64_t)effect->factor * addend.offset)
		       : unknown;
}

static void forget(struct frame_state *state, uint64_t registers)
{
	for (; registers; registers &= registers - 1)
		state->registers[__builtin_ctzll(registers)] = unknown;
}

void frame_state_run(struct frame_state *state, const struct arch *arch,
		     const struct instruction *instruction)
{
	struct frame_value results[MOST_EFFECTS], addresses[MOST_EFFECTS];
	struct effects effects;

	if (instruction->flow == FLOW_CALL) {
		state->at_call = state->registers[arch->stack_pointer];
		forget(state, arch->convention->caller_saved);
		return;
	}
	arch_lift(arch, instruction, &effects);
	for (size_t i = 0; i < effects.count; i++) {
		uint8_t to = effects.at[i].to;

		results[i] = result_of(state, &effects, &effects.at[i]);
		addresses[i] = is_memory(to) ? address_of(state, &effects, to) : unknown;
	}
	forget(state, effects.clobbered & (BIT(MOST_REGISTERS) - 1));
	for (size_t i = 0; i < effects.count; i++) {
		if (is_register(effects.at[i].to))
			state->registers[effects.at[i].to] = results[i];
		else
			store(state, addresses[i], results[i]);
	}
}
