/*
 * arm64: what the parts of this port share. Private to this folder. Fields and classes have their
 * names from the "Index by Encoding" of Arm's A64 manual.
 *
 * Capstone gives only the text. Version 4 knows no instruction after Armv8.0, such as the LSE
 * atomics, and its access flags are wrong: to it, str also loads, stlr only loads, and cmp writes.
 */
#pragma once

#include "common/arch/arch.h"

/* Numbered as in DWARF. */
enum arm64_register {
	X0,
	X8 = 8,
	X16 = 16,
	X17,
	X18,
	X19,
	FP = 29,
	LR,
	SP,
	REGISTER_COUNT
};

enum {
	INSTRUCTION_SIZE = 4,
	WORD = 8,
	/* Where the usual register fields begin. */
	RD = 0,
	RT = 0,
	RN = 5,
	RA = 10,
	RT2 = 10,
	RM = 16,
	RS = 16,
};

enum condition {
	IF_EQUAL,
	IF_NOT_EQUAL,
	IF_MINUS = 4,
	IF_HIGHER = 8,
	IF_LOWER_OR_SAME,
	ALWAYS = 14,
};

static inline uint32_t field(uint32_t word, unsigned high, unsigned low)
{
	return word >> low & (BIT(high - low + 1) - 1);
}

static inline bool bit(uint32_t word, unsigned number)
{
	return word >> number & 1;
}

static inline int64_t signed_field(uint32_t word, unsigned high, unsigned low)
{
	return (int32_t)(word << (31 - high)) >> (31 - high + low);
}

static inline bool matches(uint32_t word, uint32_t mask, uint32_t value)
{
	return (word & mask) == value;
}

/* Number 31 is the stack pointer in some fields, and zero in the others. */
static inline uint8_t register_or_sp(uint32_t word, unsigned low)
{
	return word >> low & 31;
}

static inline uint8_t register_or_zero(uint32_t word, unsigned low)
{
	return register_or_sp(word, low) == SP ? OPERAND_NONE : register_or_sp(word, low);
}

/* In bytes, for the classes that have an `sf` bit. */
static inline uint8_t data_width(uint32_t word)
{
	return bit(word, 31) ? WORD : WORD / 2;
}

/* One pass over the encoding gives both the instruction and its effects. */
struct decoding {
	uint32_t word;
	struct instruction *instruction;
	struct effects *effects;
};

static inline void add_effect(const struct decoding *d, struct effect effect)
{
	effects_add(d->effects, effect);
}

static inline void clobber(const struct decoding *d, uint8_t operand)
{
	d->effects->clobbered |= is_register(operand) ? BIT(operand) : 0;
}

/* `to` gets an address that is not made from registers. */
void arm64_add_address(const struct decoding *d, uint8_t to, enum address_form form,
		       int64_t displacement);

/* These give false for an encoding that they don't know. */
bool arm64_decode_immediate(const struct decoding *d);
bool arm64_decode_registers(const struct decoding *d);
bool arm64_decode_memory(const struct decoding *d);
bool arm64_decode_simd_memory(const struct decoding *d);
bool arm64_decode_simd(const struct decoding *d);
bool arm64_decode_sve(const struct decoding *d);

/* The hooks of struct arch. */
bool arm64_decode(const void *code, size_t size, uint64_t address, struct instruction *ret);
void arm64_lift(const struct instruction *at, struct effects *effects);
char *arm64_disassemble(const uint8_t *code, size_t size, uint64_t address, enum syntax syntax);
bool arm64_read_stub(struct cursor *plt, uint64_t start, struct plt_stub *ret);
int arm64_pushed_by_stub(struct cursor plt, uint64_t start, uint64_t address);
void arm64_find_dispatches(const struct instruction *all, size_t count, uint32_t jump,
			   dispatch_vector *found);
bool arm64_find_equality_test(const struct instruction *run, size_t count,
			      struct equality_test *ret);
struct evidence arm64_gather_evidence(const struct instruction *path, size_t length, bool jumped);
bool arm64_evidence_holds(const struct evidence *evidence, const struct registers *registers);
void arm64_run_skid_loop(struct skid_loop *loop, uint64_t steps);

/* Zeroed, and with no operands, if the instruction has no effect. */
static inline struct effect first_effect(const struct instruction *at, struct effects *effects)
{
	*effects = (struct effects){ .at = { { .to = OPERAND_NONE } } };
	arm64_lift(at, effects);
	return effects->at[0];
}

static inline bool is_conditional_branch(uint32_t word)
{
	return matches(word, 0xff000000, 0x54000000);
}

/* cmp, or subs, with an immediate or an unshifted register. */
static inline bool is_subtraction_with_flags(uint32_t word)
{
	return matches(word, 0x7f800000, 0x71000000) || matches(word, 0x7fe0fc00, 0x6b000000);
}
