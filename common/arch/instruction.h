/*
 * instruction: one x86-64 instruction, reduced to what blame and type recovery need: where control
 * goes, which memory it touches, and which general registers it writes. Hides the decoder library.
 */
#pragma once

#include "common/base/macros.h"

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
	REGISTER_COUNT,
	/* What else an operand can be. */
	OPERAND_NONE = REGISTER_COUNT,
	OPERAND_MEMORY,
	OPERAND_IMMEDIATE,
	OPERAND_OTHER, /* a vector, mask or high-byte register, say */
};

#define CALLER_SAVED_REGISTERS                                                                     \
	(BIT(RAX) | BIT(RDX) | BIT(RCX) | BIT(RSI) | BIT(RDI) | BIT(R8) | BIT(R9) | BIT(R10) |     \
	 BIT(R11))

static inline bool is_register(uint8_t operand)
{
	return operand < REGISTER_COUNT;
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
	OP_STRING_COPY, /* `memory` is its source */
};

enum flow {
	FLOW_NEXT,
	FLOW_BRANCH, /* to `immediate` if `condition` holds */
	FLOW_JUMP,   /* to `immediate` */
	FLOW_INDIRECT_JUMP,
	FLOW_CALL, /* to `immediate` if `target` is OPERAND_IMMEDIATE */
	FLOW_RETURN,
	FLOW_STOP, /* traps; also a call that never returns */
};

/* A branch's condition is the low four bits of its opcode, or this for jrcxz and loop. */
enum {
	CONDITION_UNKNOWN = 16
};

enum access {
	ACCESS_LOAD = 1,
	ACCESS_STORE = 2,
};

enum address_form {
	ADDRESS_PLAIN,
	ADDRESS_IN_BINARY, /* relative to rip: `displacement` is the address as linked */
	ADDRESS_FS,
	ADDRESS_GS,
	ADDRESS_OPAQUE, /* 32-bit or vector addressing */
};

struct memory_operand {
	int64_t displacement;
	uint16_t size;
	uint8_t base;  /* a register or OPERAND_NONE */
	uint8_t index; /* the same */
	uint8_t scale;
	uint8_t form; /* enum address_form */
};

enum instruction_flag {
	INSTRUCTION_WRITES_FLAGS = 1,
	INSTRUCTION_REPEATS = 2,
	INSTRUCTION_STACK_ACCESS = 4, /* `memory` is the slot of a push, pop, call or return */
	INSTRUCTION_FLOATING = 8,     /* it treats memory as floating-point numbers */
	INSTRUCTION_LOCKED = 16,
	INSTRUCTION_UNMASKS = 32, /* it may let in the interrupts that were held back */
	INSTRUCTION_PATCHED = 64, /* what ran in its place may have been something else */
};

struct instruction {
	uint64_t address;
	int64_t immediate;
	struct memory_operand memory; /* valid if `access` is set, and for lea */
	uint16_t written;	      /* BIT() of each register that it may change */
	uint8_t length;
	uint8_t operation; /* enum operation */
	uint8_t flow;	   /* enum flow */
	uint8_t condition;
	uint8_t access; /* enum access */
	uint8_t flags;	/* enum instruction_flag */
	uint8_t target; /* the first operand, in Intel's order */
	uint8_t source; /* the second */
	uint8_t width;	/* of the first operand, in bytes */
};

enum {
	MAX_INSTRUCTION_LENGTH = 15
};

/* False if the bytes, which lie at `address`, don't begin with a valid instruction. */
bool instruction_decode(const void *bytes, size_t size, uint64_t address, struct instruction *ret);

/* The sizes in bytes of what an instruction is made of, in order. */
struct instruction_parts {
	uint8_t stem; /* settles all but the two numbers; 0 if no part does */
	uint8_t displacement;
	uint8_t immediate;
	bool is_immediate_signed;
};

bool instruction_decode_parts(const void *bytes, size_t size, uint64_t address,
			      struct instruction *ret, struct instruction_parts *parts);
/* The operand through which it makes that kind of access. Only a string copy has two. */
struct memory_operand instruction_operand(const struct instruction *instruction,
					  enum access access);

static inline bool is_kernel_address(uint64_t address)
{
	return address >> 63;
}

static inline uint64_t instruction_end(const struct instruction *instruction)
{
	return instruction->address + instruction->length;
}

static inline bool instruction_falls_through(const struct instruction *instruction)
{
	return instruction->flow == FLOW_NEXT || instruction->flow == FLOW_BRANCH ||
	       instruction->flow == FLOW_CALL;
}
