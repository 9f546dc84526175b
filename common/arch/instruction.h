/*
 * instruction: one instruction of any architecture, reduced to what blame needs: where control
 * goes, which memory it touches, and which general registers it writes. For what it computes, see
 * effect.h.
 */
#pragma once

#include "common/base/vector.h"

/* An operand is a general register, numbered as in DWARF, or one of these. */
enum {
	MOST_REGISTERS = 32,
	OPERAND_NONE = MOST_REGISTERS,
	OPERAND_IMMEDIATE,
	OPERAND_OTHER, /* a vector register, say */
	OPERAND_MEMORY,
};

enum {
	MAX_INSTRUCTION_LENGTH = 15
};

enum flow {
	FLOW_NEXT,
	FLOW_BRANCH, /* to `immediate`, on some condition */
	FLOW_JUMP,   /* to `immediate` */
	FLOW_INDIRECT_JUMP,
	FLOW_CALL, /* to `immediate` if `target` is OPERAND_IMMEDIATE */
	FLOW_RETURN,
	FLOW_STOP, /* traps; also a call that never returns */
};

enum access {
	ACCESS_LOAD = 1,
	ACCESS_STORE = 2,
};

enum address_form {
	ADDRESS_PLAIN,
	ADDRESS_IN_BINARY, /* PC-relative: `displacement` is the address as linked */
	ADDRESS_IN_THREAD, /* from the thread pointer */
	ADDRESS_PER_CPU,   /* in the kernel, from this CPU's area; elsewhere unknown */
	ADDRESS_OPAQUE,	   /* 32-bit or vector addressing */
};

/* `size` bytes at base + index * scale + displacement. */
struct memory_operand {
	int64_t displacement;
	uint16_t size;
	uint8_t base;  /* a register or OPERAND_NONE */
	uint8_t index; /* the same */
	uint8_t scale;
	uint8_t form;		/* enum address_form */
	int8_t index_extension; /* see extended() */
};

enum instruction_flag {
	INSTRUCTION_NOP = 1 << 0,
	INSTRUCTION_REPEATS = 1 << 1,
	INSTRUCTION_STACK_ACCESS = 1 << 2, /* `memory` is the slot of a push, pop, call or return */
	INSTRUCTION_FLOATING = 1 << 3,	   /* it treats memory as floating-point numbers */
	INSTRUCTION_LOCKED = 1 << 4,
	INSTRUCTION_UNMASKS = 1 << 5,	   /* it may let in the interrupts that were held back... */
	INSTRUCTION_UNMASKS_LATE = 1 << 6, /* ...and they may wait for one more instruction */
	INSTRUCTION_PATCHED = 1 << 7,	   /* what ran in its place may have been something else */
	INSTRUCTION_FUSES = 1 << 8, /* a load and a branch that both have this retire as one */
	INSTRUCTION_BREAKPOINT = 1 << 9,
	INSTRUCTION_MOVES_IMMEDIATE = 1 << 10, /* which may be an address */
	/* Bytes that the decoder doesn't know. `written` has all that they may change. */
	INSTRUCTION_UNDECODED = 1 << 11,
	INSTRUCTION_GAP = 1 << 12, /* with that: they need not be one whole instruction */
};

struct instruction {
	uint64_t address;
	int64_t immediate;
	struct memory_operand memory; /* with no `access`, it only names an address */
	uint64_t written;	      /* BIT() of each register that it may change */
	uint16_t flags;		      /* enum instruction_flag */
	uint8_t length;
	uint8_t flow;	    /* enum flow */
	uint8_t target;	    /* of a jump or call: the operand that says where it goes */
	uint8_t access;	    /* enum access */
	uint8_t store_base; /* memory.base, unless it copies from there to this register's address
			     */
	/*
	 * Only for the port's own hooks, as is `target` with FLOW_NEXT. A port may add more.
	 * Operation 0 must mean an unknown one.
	 */
	bool writes_flags;
	union {
		uint32_t encoding; /* where all have one length */
		struct {
			uint8_t operation;
			uint8_t condition;
			uint8_t width;
			uint8_t source;
			uint8_t source_width;
			bool keeps_sign;
		};
	};
};

typedef VECTOR(struct instruction) instruction_vector;

/* One that does nothing, to be filled in. */
static inline struct instruction instruction_blank(uint64_t address, uint8_t length)
{
	return (struct instruction){ .address = address,
				     .length = length,
				     .target = OPERAND_NONE,
				     .source = OPERAND_NONE,
				     .store_base = OPERAND_NONE,
				     .memory = { .base = OPERAND_NONE, .index = OPERAND_NONE } };
}

static inline bool is_register(uint8_t operand)
{
	return operand < MOST_REGISTERS;
}

/* The low |bytes| of a value, with their sign if that is negative. With 0, all of it. */
static inline uint64_t extended(uint64_t value, int bytes)
{
	unsigned unused = 8 * (8 - abs(bytes)) % 64;

	return bytes < 0 ? (uint64_t)((int64_t)(value << unused) >> unused)
			 : value << unused >> unused;
}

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

static inline bool instruction_only_passes_on(const struct instruction *instruction)
{
	return !(instruction->flags & INSTRUCTION_PATCHED) &&
	       (instruction->flow == FLOW_JUMP || instruction->flags & INSTRUCTION_NOP);
}

/* An undecoded instruction has no `access`, but ADDRESS_OPAQUE if it may make one. */
static inline bool instruction_may_hide_access(const struct instruction *instruction)
{
	return instruction->flags & INSTRUCTION_UNDECODED &&
	       instruction->memory.form == ADDRESS_OPAQUE;
}

static inline bool instruction_has_fixed_target(const struct instruction *instruction)
{
	return instruction->flow != FLOW_NEXT && instruction->flow != FLOW_RETURN &&
	       instruction->target == OPERAND_IMMEDIATE;
}
