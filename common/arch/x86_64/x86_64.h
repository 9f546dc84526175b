/*
 * x86_64: what the parts of this port share. Private to this folder.
 * An instruction's `target` and `source` are its first two operands, in Intel's order, and `width`
 * and `source_width` are their sizes in bytes. `keeps_sign` is for OP_EXTEND and OP_SHIFT_RIGHT.
 */
#pragma once

#include "common/arch/arch.h"

/* Numbered as in DWARF. */
enum x86_register {
	RAX,
	RDX,
	RCX,
	RBX,
	RSI,
	RDI,
	RBP,
	RSP,
	R8,
	R9,
	R10,
	R11,
	R12,
	R13,
	R14,
	R15,
	REGISTER_COUNT
};

static inline uint8_t x86_register_encoded(unsigned encoding)
{
	static const uint8_t by_encoding[] = { RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI,
					       R8,  R9,	 R10, R11, R12, R13, R14, R15 };

	return by_encoding[encoding];
}

enum operation {
	OP_OTHER,
	OP_NOP,
	OP_MOVE,
	OP_EXTEND, /* a move with zero or sign extension */
	OP_CONDITIONAL_MOVE,
	OP_SET_IF, /* setcc */
	OP_EXCHANGE,
	OP_LEA,
	OP_ADD, /* inc and dec too, with an immediate */
	OP_SUBTRACT,
	OP_MULTIPLY, /* of `source` and `immediate` */
	OP_PRODUCT,  /* of operands that both vary */
	OP_SHIFT_LEFT,
	OP_SHIFT_RIGHT,
	OP_NEGATE,
	OP_AND,
	OP_OR,
	OP_XOR,
	OP_COMPARE,
	OP_TEST,
	OP_PUSH,
	OP_POP,
	OP_LEAVE,
	OP_STRING_COPY,	   /* movs; `memory` is its source */
	OP_STRING_COMPARE, /* cmps */
};

/* A branch's condition is the low four bits of its opcode plus this; or 0 for jrcxz and loop. */
enum {
	CONDITION_KNOWN = 16
};

#define CALLER_SAVED_REGISTERS                                                                     \
	(BIT(RAX) | BIT(RDX) | BIT(RCX) | BIT(RSI) | BIT(RDI) | BIT(R8) | BIT(R9) | BIT(R10) |     \
	 BIT(R11))

/* The sizes in bytes of what an instruction is made of, in order. */
struct instruction_parts {
	uint8_t stem; /* settles all but the two numbers; 0 if no part does */
	uint8_t displacement;
	uint8_t immediate;
	bool is_immediate_signed;
};

/* Decodes without the memo. */
bool x86_decode_parts(const uint8_t *code, size_t size, uint64_t address, struct instruction *ret,
		      struct instruction_parts *parts);

/* For what Zydis refuses. False unless the encoding alone gives the length. */
bool x86_decode_unknown(const uint8_t *bytes, size_t size, uint64_t address,
			struct instruction *ret);

/* The hooks of struct arch. */
bool x86_decode(const void *code, size_t size, uint64_t address, struct instruction *ret);
char *x86_disassemble(const uint8_t *code, size_t size, uint64_t address, enum syntax syntax);
void x86_lift(const struct instruction *at, struct effects *effects);
bool x86_read_stub(struct cursor *plt, uint64_t start, struct plt_stub *ret);
int x86_pushed_by_stub(struct cursor plt, uint64_t start, uint64_t address);
void x86_see_through_thunk(struct instruction *at, const char *callee);
void x86_find_dispatches(const struct instruction *all, size_t count, uint32_t jump,
			 dispatch_vector *found);
struct evidence x86_gather_evidence(const struct instruction *path, size_t length, bool jumped);
bool x86_evidence_holds(const struct evidence *evidence, const struct registers *registers);
void x86_run_skid_loop(struct skid_loop *loop, uint64_t steps);
bool x86_has_usual_skid(const char *cpu_id);
