/*
 * effect: what an instruction does to registers and memory, in terms of no one architecture.
 *
 * Every operand, and every address, is read as it was before the instruction. With M0 and M1 for
 * the operands OPERAND_MEMORY and OPERAND_MEMORY + 1, which stand for `accesses`:
 *
 *     add %rax, 8(%rdi)        M0 = [rdi + 8]             M0 = M0 + rax
 *     push %rbx                M0 = [rsp - 8]             M0 = rbx; rsp = rsp + -8
 *     ldp x0, x1, [x0]         M0 = [x0], M1 = [x0 + 8]   x0 = M0; x1 = M1
 *     ldr x2, [x1], #16        M0 = [x1]                  x2 = M0; x1 = x1 + 16
 *     add x0, x1, x2, lsl #3                              x0 = x1 + 8 * x2
 *     cbz x0, label                                       test x0 & x0
 */
#pragma once

#include "common/arch/instruction.h"

enum {
	MOST_ACCESSES = 2,
	MOST_EFFECTS = 3,
};

enum effect_kind {
	EFFECT_OTHER,	 /* to = something unknown, from a and b */
	EFFECT_COPY,	 /* to = a: a move, a load or a store */
	EFFECT_SET_BITS, /* to = a | b, or a ^ b */
	EFFECT_MASK,	 /* to = a & b */
	EFFECT_CHOICE,	 /* to = a or b, as some condition says */
	EFFECT_BOOLEAN,	 /* to = a, with 0 or 1 in its low byte */
	/* The rest treat their operands as integers. */
	EFFECT_EXTEND,	    /* to = a, which has |factor| bytes, and a sign if factor < 0 */
	EFFECT_ADDRESS,	    /* to = the address of a */
	EFFECT_SUM,	    /* to = a + factor * b */
	EFFECT_PRODUCT,	    /* to = a * b */
	EFFECT_SHIFT_RIGHT, /* to = a >> b, with a sign if factor < 0 */
	EFFECT_PRODUCT_SUM, /* to = addend + factor * a * b */
	EFFECT_EXTRACT,	    /* to = the bits of a that b marks, moved down; signed if factor < 0 */
	EFFECT_INSERT,	    /* to = a, with b + factor in the bits that `immediate` marks */
	EFFECT_TEST,	    /* only looks at a & b */
	EFFECT_ARITHMETIC,  /* as EFFECT_OTHER: a comparison, say */
	FIRST_INTEGER_EFFECT = EFFECT_EXTEND,
};

struct effect {
	int64_t immediate; /* the value of OPERAND_IMMEDIATE */
	int32_t factor;
	uint8_t kind : 4;  /* enum effect_kind */
	uint8_t width : 4; /* of the result in bytes, if 8 or fewer; else 0 */
	uint8_t to;	   /* OPERAND_NONE if it changes no general register and no memory */
	uint8_t a;	   /* OPERAND_NONE is zero */
	uint8_t b;
	uint8_t addend;	    /* only for EFFECT_PRODUCT_SUM */
	int8_t b_extension; /* see extended(). In a product, it is that of `a` too. */
};

struct memory_access {
	struct memory_operand place;
	uint8_t kinds;	 /* enum access; 0 if it only names the address */
	bool is_implied; /* the stack slot of a push, pop, call or return */
	bool is_atomic;
	bool is_floating;
	bool is_scalable; /* its length is the CPU's choice, and `place` has its first element */
};

struct effects {
	struct memory_access accesses[MOST_ACCESSES]; /* an access's number is its index */
	struct effect at[MOST_EFFECTS];
	uint64_t clobbered; /* BIT() of each further register that it may change */
	uint8_t access_count;
	uint8_t count;
	uint8_t repeats; /* the register that counts how often the accesses step on; or OPERAND_NONE
			  */
};

#define each_effect(effect, effects)                                                               \
	for (const struct effect *effect = (effects)->at;                                          \
	     effect < (effects)->at + (effects)->count; effect++)

static inline bool is_memory(uint8_t operand)
{
	return operand >= OPERAND_MEMORY;
}

static inline bool effect_reads(const struct effect *effect, uint8_t operand)
{
	return effect->a == operand || effect->b == operand ||
	       (effect->kind == EFFECT_PRODUCT_SUM && effect->addend == operand);
}

/* The last effect that sets `operand`, or NULL. */
static inline const struct effect *effects_setting(const struct effects *effects, uint8_t operand)
{
	for (size_t i = effects->count; i--;)
		if (effects->at[i].to == operand)
			return &effects->at[i];
	return NULL;
}

static inline bool effects_change(const struct effects *effects, uint8_t reg)
{
	return effects->clobbered & BIT(reg) || effects_setting(effects, reg);
}

/* Whether the code spells out this access, and makes it. */
static inline bool access_is_explicit(const struct memory_access *access)
{
	return access->kinds && !access->is_implied;
}

/* For lifters. */
static inline void effects_add(struct effects *effects, struct effect effect)
{
	effects->at[effects->count++] = effect;
	if (is_register(effect.to))
		effects->clobbered &= ~BIT(effect.to);
}
