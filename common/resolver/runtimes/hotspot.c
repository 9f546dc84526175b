#include "common/resolver/runtimes/hotspot.h"

#include "common/base/text.h"
#include "common/resolver/frames.h"

enum {
	WORD = 8,
	LINK_SIZE = 2 * WORD, /* a return address and a saved frame pointer */
	STACK_ALIGNMENT = 16,
	LARGEST_EXTENSION = 4096,
};

bool hotspot_is_in(const struct address_space *space)
{
	vector_each(mapping, &space->mappings)
		if (mapping->module && text_ends_with(mapping->module->binary->path, "/libjvm.so"))
			return true;
	return false;
}

/* 0 if it is outside the copy. */
static uint64_t stack_word(const struct unwinding *state, uint64_t address)
{
	struct cursor stack = state->stack;

	cursor_bytes(&stack, address - state->stack_start);
	return cursor_u64(&stack);
}

/* 0 for the interpreter, whose frames vary; -1 if `ip` is in no generated code. */
static int32_t frame_size_at(struct walk *walk, uint64_t ip)
{
	struct place place = walk_locate(walk, MODE_USER, ip, false);

	if (!place.module->is_hotspot)
		return -1;
	const struct frame_rule *rule = frames_rule(place.module, place.point, false);

	return rule->kind == FRAME_USUAL && rule->base == walk->resolver->arch->stack_pointer
		       ? rule->offset
		       : 0;
}

static bool is_in_register(const struct unwinding *state, uint64_t value)
{
	for (uint8_t reg = 0; reg < state->arch->register_count; reg++)
		if (state->registers.known & BIT(reg) && state->registers.values[reg] == value)
			return true;
	return false;
}

/*
 * Steps to `ip` if that is in a compiled method whose frame pointer is `fp`. The proof is that its
 * stack pointer is still at hand. Sets `may_be` if all but that holds.
 */
static bool return_to(struct walk *walk, struct unwinding *state, uint64_t ip, uint64_t fp,
		      bool *may_be)
{
	const struct arch *arch = state->arch;
	struct registers *registers = &state->registers;
	int32_t size = frame_size_at(walk, ip);
	uint64_t sp = fp + LINK_SIZE - size;

	*may_be |= size > LINK_SIZE;
	if (size < LINK_SIZE || sp < registers->values[arch->stack_pointer] ||
	    (sp != registers->values[arch->stack_pointer] + WORD && !is_in_register(state, sp)))
		return false;
	registers->ip = ip;
	registers->values[arch->stack_pointer] = sp;
	registers->values[arch->frame_pointer] = fp;
	registers->known = BIT(arch->stack_pointer) | BIT(arch->frame_pointer);
	state->interrupted = false;
	return true;
}

/*
 * Virtual call stubs have no frame. Adapters, and the interpreter as it enters or leaves a method,
 * move the return address from the top of the stack to a register and back.
 */
bool hotspot_leave_frameless_code(struct walk *walk, struct unwinding *state)
{
	const struct arch *arch = state->arch;
	const struct registers *registers = &state->registers;
	uint64_t sp = registers->values[arch->stack_pointer];
	uint64_t fp = registers->values[arch->frame_pointer], linked = stack_word(state, fp + WORD);
	struct frame_rule stub = frame_rule_of_stub(arch, 0);
	bool may_skip = false;

	if (sp == fp && return_to(walk, state, linked, stack_word(state, fp), &may_skip))
		return true;
	if (!frame_size_at(walk, stack_word(state, sp)))
		return unwind_step(state, &stub) == UNWIND_CALLER;
	if (return_to(walk, state, stack_word(state, sp), fp, &may_skip) ||
	    return_to(walk, state, stack_word(state, sp + WORD), fp, &may_skip))
		return true;
	for (uint8_t reg = 0; reg < arch->register_count; reg++)
		if (registers->known & BIT(reg) && registers->values[reg] != linked &&
		    return_to(walk, state, registers->values[reg], fp, &may_skip))
			return true;
	walk->is_unproven |= may_skip;
	return false;
}

/*
 * An interpreted method's arguments and locals lie above its return address, in an extension of the
 * caller's frame. A compiled caller is unwound from its stack pointer as it was before that, which
 * the interpreter keeps in its own frame.
 */
void hotspot_correct_stack_pointer(struct unwinding *state)
{
	uint64_t *sp = &state->registers.values[state->arch->stack_pointer];
	uint64_t sender = stack_word(state, *sp - LINK_SIZE - WORD);

	if (sender - *sp < LARGEST_EXTENSION && !(sender % STACK_ALIGNMENT))
		*sp = sender;
}
