/* registers: what is known of a thread's registers at one moment. */
#pragma once

#include "common/arch/instruction.h"

struct registers {
	uint64_t values[MOST_REGISTERS];
	uint64_t ip; /* or 0 */
	uint64_t flags;
	uint64_t known; /* BIT() of each of `values` that was sampled */
	bool flags_known;
	bool has_wide_addresses; /* as in struct perf_registers */
};

/* What a bit of a perf register mask can stand for, besides a general register. */
enum {
	SAMPLED_IP = MOST_REGISTERS,
	SAMPLED_FLAGS,
	SAMPLED_UNUSED,
};

/* The registers that perf_event_open(2) can sample. */
struct perf_registers {
	const uint8_t *meanings; /* for each bit of a mask */
	uint8_t count;
	uint64_t for_blame;	 /* what stepping back from a timer sample needs: the flags */
	uint64_t for_addresses;	 /* what data addresses and unwinding need */
	bool has_wide_addresses; /* of 48 bits, and not 47 */
};

enum {
	MOST_TRACED_WORDS = 34,
	CALL_ARGUMENTS = 6,
	LONGEST_CALL_INSTRUCTION = 4,
};

/* A stopped thread's registers as ptrace has them, in NT_PRSTATUS. All are indexes of words. */
struct traced_registers {
	uint8_t count;
	const uint8_t *of_perf_bit;
	uint8_t ip, stack_pointer, flags;
	uint8_t call_made; /* the number of the system call that it is leaving, or negative */
	/*
	 * Or else, the register set that has that number. The kernel clears it before a stop, and
	 * has by then gone back to the instruction of a call that is to restart.
	 */
	uint16_t call_made_set;
	uint8_t call_to_make;
	uint8_t call_result;
	uint8_t call_arguments[CALL_ARGUMENTS];
	const char *call_instruction;
	uint8_t call_length;
};

/* Not a small number, nor one with high bits that no user or kernel address has. */
static inline bool is_plausible_address(const struct registers *registers, uint64_t value)
{
	return MIN(value, -value) >= BIT(12) &&
	       MIN(value, -value) < BIT(47 + registers->has_wide_addresses);
}

/* `words` has one for each bit of `mask`. If it is NULL, nothing is known. */
void registers_read(const struct perf_registers *perf, const void *words, uint64_t mask,
		    struct registers *ret);
/* What an operand of ADDRESS_PLAIN comes to, or 0 if one of its registers is not known. */
uint64_t registers_address(const struct registers *registers, struct memory_operand operand);
