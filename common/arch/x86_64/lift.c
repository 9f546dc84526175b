/* Turns an x86-64 instruction into effects. */
#include "common/arch/x86_64/x86_64.h"

enum {
	WORD = 8,
	SECOND_MEMORY = OPERAND_MEMORY + 1,
};

/* For "to = a OP b" with the first operand as both `to` and `a`. */
static const uint8_t usual_kinds[] = {
	[OP_CONDITIONAL_MOVE] = EFFECT_CHOICE,
	[OP_SET_IF] = EFFECT_BOOLEAN,
	[OP_ADD] = EFFECT_SUM,
	[OP_SUBTRACT] = EFFECT_SUM,
	[OP_PRODUCT] = EFFECT_PRODUCT,
	[OP_SHIFT_LEFT] = EFFECT_ARITHMETIC,
	[OP_SHIFT_RIGHT] = EFFECT_SHIFT_RIGHT,
	[OP_AND] = EFFECT_MASK,
	[OP_OR] = EFFECT_SET_BITS,
	[OP_XOR] = EFFECT_SET_BITS,
	[OP_COMPARE] = EFFECT_ARITHMETIC,
	[OP_TEST] = EFFECT_TEST,
	[OP_STRING_COMPARE] = EFFECT_OTHER,
};

static void add_access(struct effects *effects, uint8_t base, int64_t displacement, uint16_t size,
		       enum access kinds)
{
	effects->accesses[effects->access_count++] =
		(struct memory_access){ { displacement, size, base, OPERAND_NONE, .scale = 1 },
					kinds,
					.is_implied = base == RSP };
}

static void add_accesses(const struct instruction *at, struct effects *effects)
{
	if (at->memory.scale && !(at->operation == OP_PUSH && at->flags & INSTRUCTION_STACK_ACCESS))
		effects->accesses[effects->access_count++] = (struct memory_access){
			.place = at->memory,
			.kinds = at->operation == OP_STRING_COPY ? ACCESS_LOAD : at->access,
			.is_implied = at->flags & INSTRUCTION_STACK_ACCESS,
			.is_atomic = at->flags & INSTRUCTION_LOCKED || at->operation == OP_EXCHANGE,
			.is_floating = at->flags & INSTRUCTION_FLOATING,
		};
	if (at->operation == OP_PUSH)
		add_access(effects, RSP, -WORD, WORD, ACCESS_STORE);
	else if (at->operation == OP_STRING_COPY)
		add_access(effects, RDI, 0, at->memory.size, ACCESS_STORE);
	else if (at->operation == OP_STRING_COMPARE)
		add_access(effects, RDI, 0, at->memory.size, ACCESS_LOAD);
	if (at->flags & INSTRUCTION_REPEATS && at->access)
		effects->repeats = RCX;
}

static struct effect usual_effect(const struct instruction *at)
{
	bool changes_first = at->target == OPERAND_MEMORY ? at->access & ACCESS_STORE
							  : at->written & BIT(at->target);

	return (struct effect){ .kind = usual_kinds[at->operation],
				.to = changes_first ? at->target : OPERAND_NONE,
				.a = at->target,
				.b = at->source,
				.factor = at->operation == OP_SUBTRACT ? -1 : 1,
				.immediate = at->immediate,
				.width = at->width <= WORD ? at->width : 0 };
}

static struct effect unary(struct effect effect, enum effect_kind kind, uint8_t to, uint8_t from)
{
	effect.kind = kind;
	effect.to = to;
	effect.a = from;
	effect.b = OPERAND_NONE;
	return effect;
}

static struct effect multiple(struct effect effect, uint8_t of, int32_t factor)
{
	effect.kind = EFFECT_SUM;
	effect.a = OPERAND_NONE;
	effect.b = of;
	effect.factor = factor;
	return effect;
}

static struct effect stack_pointer_becomes(uint8_t base, int64_t addend)
{
	return (struct effect){ addend, 1, EFFECT_SUM, WORD, RSP, base, .b = OPERAND_IMMEDIATE };
}

static struct effect main_effect(const struct instruction *at, const struct effects *effects)
{
	struct effect e = usual_effect(at);

	switch (at->operation) {
	case OP_EXCHANGE:
		return at->width == WORD ? unary(e, EFFECT_COPY, e.to, at->source) : e;
	case OP_MOVE:
		return unary(e, EFFECT_COPY, e.to, at->source);
	case OP_SHIFT_RIGHT:
		e.factor = at->keeps_sign ? -1 : 1;
		return e;
	case OP_EXTEND:
		e.factor = at->keeps_sign ? -at->source_width : at->source_width;
		return unary(e, EFFECT_EXTEND, e.to, at->source);
	case OP_LEA:
		return unary(e, EFFECT_ADDRESS, e.to, OPERAND_MEMORY);
	case OP_STRING_COPY:
		return unary(e, EFFECT_COPY, SECOND_MEMORY, OPERAND_MEMORY);
	case OP_STRING_COMPARE:
		e.b = SECOND_MEMORY;
		return e;
	case OP_PUSH:
		e.width = WORD;
		return unary(e, EFFECT_COPY, OPERAND_MEMORY + effects->access_count - 1,
			     at->target);
	case OP_LEAVE:
		e.width = WORD;
		return unary(e, EFFECT_COPY, RBP, OPERAND_MEMORY);
	case OP_POP:
		return unary(e, EFFECT_COPY, e.to,
			     is_register(e.to) ? OPERAND_MEMORY : OPERAND_OTHER);
	case OP_MULTIPLY:
		return multiple(e, at->source, at->immediate);
	case OP_NEGATE:
		return multiple(e, at->target, -1);
	case OP_SHIFT_LEFT:
		if (at->source == OPERAND_IMMEDIATE && (uint64_t)at->immediate < 31)
			return multiple(e, at->target, BIT(at->immediate));
		return e;
	case OP_XOR:
		return at->source == at->target && is_register(at->target)
			       ? unary(e, EFFECT_COPY, e.to, OPERAND_NONE)
			       : e;
	default:
		return e;
	}
}

void x86_lift(const struct instruction *at, struct effects *effects)
{
	add_accesses(at, effects);
	if (at->operation == OP_NOP || at->flow != FLOW_NEXT)
		return;
	struct effect e = main_effect(at, effects);

	/* With one operand, imul writes rdx:rax. */
	if (at->operation == OP_PRODUCT && at->written != BIT(at->target)) {
		e.kind = EFFECT_ARITHMETIC;
		e.to = RAX;
		effects_add(effects, e);
		e.to = at->written & BIT(RDX) ? RDX : OPERAND_NONE;
	}
	effects_add(effects, e);
	if (at->operation == OP_PUSH)
		effects_add(effects, stack_pointer_becomes(RSP, -WORD));
	else if (at->operation == OP_POP)
		effects_add(effects, stack_pointer_becomes(RSP, WORD));
	else if (at->operation == OP_LEAVE)
		effects_add(effects, stack_pointer_becomes(RBP, WORD));
	else if (at->operation == OP_EXCHANGE && e.kind == EFFECT_COPY && !at->access)
		effects_add(effects, unary(e, EFFECT_COPY, at->source, at->target));
}
