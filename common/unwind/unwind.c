#include "common/unwind/unwind.h"

enum {
	LARGEST_STACK = 8 << 20 /* by default; an address beyond that is in no frame */
};

static bool read_word(struct unwinding *state, uint64_t address, uint64_t *ret)
{
	uint64_t offset = address - state->stack_start, size = cursor_left(&state->stack);

	if (offset > size || size - offset < arch_word_size(state->arch)) {
		state->ran_out |= offset < LARGEST_STACK;
		return false;
	}
	struct cursor in = cursor_over(state->stack.at + offset, size - offset);

	*ret = state->arch->is_32_bit ? cursor_u32(&in) : cursor_u64(&in);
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
static bool recover(struct unwinding *state, struct saved_register saved, uint8_t reg,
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
	/* Tables don't note an epilogue's pops, which leave the slot below the stack pointer. */
	return is_register(reg) &&
	       (saved.kind == SAVED_UNCHANGED || base + saved.offset < state->stack_start) &&
	       read_register(registers, reg, ret);
}

static bool find_frame_by_record(const struct unwinding *state, struct frame_rule rule,
				 uint64_t *ret)
{
	const struct saved_register *link = frame_rule_saved_link(state->arch, &rule);

	if (!rule.has_frame_pointer || link->kind != SAVED_AT_FRAME ||
	    !read_register(&state->registers, state->arch->frame_pointer, ret))
		return false;
	*ret -= link->offset;
	return true;
}

static bool find_frame(struct unwinding *state, const struct frame_rule *rule, uint64_t *ret)
{
	if (!read_register(&state->registers, rule->base, ret))
		return find_frame_by_record(state, *rule, ret);
	*ret += rule->offset;
	if (rule->indirect && !read_word(state, *ret, ret))
		return false;
	*ret += rule->addend;
	return true;
}

static enum unwind_step step_by_rule(struct unwinding *state, const struct frame_rule *rule)
{
	struct registers *registers = &state->registers;
	const struct register_list *preserved = &state->arch->preserved;
	uint8_t sp = state->arch->stack_pointer;
	uint64_t frame, ip, values[MOST_PRESERVED] = { 0 }, known = BIT(sp);

	if (!find_frame(state, rule, &frame))
		return UNWIND_STUCK;
	/* Only a function whose return address is in a register can have a frame of no size. */
	if (frame + (rule->return_address.kind == SAVED_IN_REGISTER) <= registers->values[sp] ||
	    !recover(state, rule->return_address, OPERAND_NONE, frame, &ip))
		return UNWIND_STUCK;
	for (int i = 0; i < preserved->count; i++)
		if (recover(state, rule->preserved[i], preserved->at[i], frame, &values[i]))
			known |= BIT(preserved->at[i]);
	for (int i = 0; i < preserved->count; i++)
		registers->values[preserved->at[i]] = values[i];
	registers->values[sp] = frame;
	registers->known = known;
	registers->ip = ip & ~state->signature;
	return registers->ip ? UNWIND_CALLER : UNWIND_ROOT;
}

static enum unwind_step step_over_signal(struct unwinding *state)
{
	const struct arch *arch = state->arch;
	struct registers *registers = &state->registers;
	uint64_t saved = registers->values[arch->stack_pointer] + arch->signal_offset;

	if (!arch->signal_order.count || !(registers->known & BIT(arch->stack_pointer)))
		return UNWIND_STUCK;
	for (size_t i = 0; i < arch->signal_order.count; i++, saved += 8)
		if (!read_word(state, saved, &registers->values[arch->signal_order.at[i]]))
			return UNWIND_STUCK;
	registers->known = BIT(arch->register_count) - 1;
	return read_word(state, saved, &registers->ip) ? UNWIND_CALLER : UNWIND_STUCK;
}

static enum unwind_step step_by_frame_pointer(struct unwinding *state)
{
	struct registers *registers = &state->registers;
	uint8_t sp = state->arch->stack_pointer, fp = state->arch->frame_pointer;
	uint64_t frame, word = arch_word_size(state->arch);

	if (!read_register(registers, fp, &frame))
		return UNWIND_STUCK;
	/* Zero ends a chain of frame pointers. Outside one, it is just a number. */
	if (!frame)
		return state->by_frame_pointer ? UNWIND_ROOT : UNWIND_STUCK;
	if (frame % word || frame < registers->values[sp] ||
	    !read_word(state, frame + word, &registers->ip) ||
	    !read_word(state, frame, &registers->values[fp]))
		return UNWIND_STUCK;
	registers->values[sp] = frame + 2 * word;
	registers->known = BIT(fp) | (arch_has_link_register(state->arch) ? 0 : BIT(sp));
	registers->ip &= ~state->signature;
	return UNWIND_CALLER;
}

enum unwind_step unwind_step(struct unwinding *state, const struct frame_rule *rule)
{
	enum unwind_step step = frame_rule_is_root(rule) ? UNWIND_ROOT : UNWIND_STUCK;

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

size_t unwind_count_links(struct unwinding state, uint64_t link, size_t most)
{
	uint64_t goal;

	if (!read_register(&state.registers, state.arch->frame_pointer, &goal))
		return SIZE_MAX;
	size_t count = 0;

	for (; link != goal; count++)
		if (count == most || !read_word(&state, link, &link))
			return SIZE_MAX;
	return count;
}
