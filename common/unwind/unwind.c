#include "common/unwind/unwind.h"

static bool read_word(const struct unwinding *state, uint64_t address, uint64_t *ret)
{
	uint64_t offset = address - state->stack_start, size = cursor_left(&state->stack);

	if (offset > size || size - offset < sizeof(*ret))
		return false;
	*ret = word_at(state->stack.at + offset, 0);
	return true;
}

static bool read_register(const struct registers *registers, uint8_t reg, uint64_t *ret)
{
	if (!(registers->known & BIT(reg)))
		return false;
	*ret = registers->values[reg];
	return true;
}

/* `reg` is the register that is being recovered, if it is one. */
static bool recover(const struct unwinding *state, struct saved_register saved, uint8_t reg,
		    uint64_t frame, uint64_t *ret)
{
	const struct registers *registers = &state->registers;
	uint64_t base = frame;

	if (saved.kind == SAVED_LOST ||
	    (saved.kind == SAVED_AT_REGISTER && !read_register(registers, saved.base, &base)))
		return false;
	if (saved.kind == SAVED_IN_REGISTER)
		return read_register(registers, saved.base, ret);
	if (saved.kind != SAVED_UNCHANGED && read_word(state, base + saved.offset, ret))
		return true;
	/* Tables don't note the pops of an epilogue, which leave the slot below the stack pointer.
	 */
	return is_register(reg) &&
	       (saved.kind == SAVED_UNCHANGED || base + saved.offset < state->stack_start) &&
	       read_register(registers, reg, ret);
}

static enum unwind_step step_by_rule(struct unwinding *state, const struct frame_rule *rule)
{
	struct registers *registers = &state->registers;
	uint64_t frame, ip, values[PRESERVED_COUNT] = { 0 };
	uint16_t known = BIT(RSP);

	if (!read_register(registers, rule->base, &frame))
		return UNWIND_STUCK;
	frame += rule->offset;
	if (rule->indirect && !read_word(state, frame, &frame))
		return UNWIND_STUCK;
	frame += rule->addend;
	/* Only vfork, which holds its return address in a register, has a frame of no size. */
	if (frame + (rule->return_address.kind == SAVED_IN_REGISTER) <= registers->values[RSP] ||
	    !recover(state, rule->return_address, OPERAND_NONE, frame, &ip))
		return UNWIND_STUCK;
	for (int i = 0; i < PRESERVED_COUNT; i++)
		known |= recover(state, rule->preserved[i], preserved_registers[i], frame,
				 &values[i])
			 << preserved_registers[i];
	for (int i = 0; i < PRESERVED_COUNT; i++)
		registers->values[preserved_registers[i]] = values[i];
	registers->values[RSP] = frame;
	registers->known = known;
	registers->ip = ip;
	return ip ? UNWIND_CALLER : UNWIND_ROOT;
}

static enum unwind_step step_over_signal(struct unwinding *state)
{
	/* As in the kernel's struct sigcontext, which lies 40 bytes into the ucontext. */
	static const uint8_t order[REGISTER_COUNT] = { R8,  R9,	 R10, R11, R12, R13, R14, R15,
						       RDI, RSI, RBP, RBX, RDX, RAX, RCX, RSP };
	struct registers *registers = &state->registers;
	uint64_t saved = registers->values[RSP] + 40;

	for (size_t i = 0; i < REGISTER_COUNT; i++)
		if (!read_word(state, saved + 8 * i, &registers->values[order[i]]))
			return UNWIND_STUCK;
	registers->known = UINT16_MAX;
	return read_word(state, saved + 8 * REGISTER_COUNT, &registers->ip) ? UNWIND_CALLER
									    : UNWIND_STUCK;
}

static enum unwind_step step_by_frame_pointer(struct unwinding *state)
{
	struct registers *registers = &state->registers;
	uint64_t frame;

	if (!read_register(registers, RBP, &frame))
		return UNWIND_STUCK;
	/* Zero ends a chain of frame pointers. Outside one, it is just a number. */
	if (!frame)
		return state->by_frame_pointer ? UNWIND_ROOT : UNWIND_STUCK;
	if (frame % 8 || frame < registers->values[RSP] ||
	    !read_word(state, frame + 8, &registers->ip) ||
	    !read_word(state, frame, &registers->values[RBP]))
		return UNWIND_STUCK;
	registers->values[RSP] = frame + 16;
	registers->known = BIT(RSP) | BIT(RBP);
	return UNWIND_CALLER;
}

enum unwind_step unwind_step(struct unwinding *state, const struct frame_rule *rule)
{
	enum unwind_step step = rule->kind == FRAME_OUTERMOST ? UNWIND_ROOT : UNWIND_STUCK;

	if (rule->kind == FRAME_USUAL)
		step = step_by_rule(state, rule);
	else if (rule->kind == FRAME_SIGNAL)
		step = step_over_signal(state);
	else if (rule->kind == FRAME_UNKNOWN)
		step = step_by_frame_pointer(state);
	state->interrupted = rule->kind == FRAME_SIGNAL;
	state->by_frame_pointer = rule->kind == FRAME_UNKNOWN;
	return step;
}
