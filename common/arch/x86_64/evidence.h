/*
 * evidence: the traces that a path through the code must leave in the flags and registers.
 * A sample that lacks them did not come that way.
 */
#pragma once

#include "common/flow/step_back.h"

enum {
	MOST_EQUALITIES = 3
};

/* Register `left` equals `right`, in the low `width` bytes. */
struct equality {
	int32_t immediate;
	uint8_t left;
	uint8_t right; /* a register or OPERAND_IMMEDIATE */
	uint8_t width;
	bool as_zero_flag_says; /* it holds if, and only if, the zero flag is set */
};

/* Carry, parity, zero, sign and overflow. */
#define BRANCH_FLAGS (BIT(0) | BIT(2) | BIT(6) | BIT(7) | BIT(11))

struct evidence {
	uint32_t possible_flags; /* a bit for each setting of the five flags that branches test */
	uint32_t equality_count;
	struct equality equalities[MOST_EQUALITIES];
};

/* For leaving instruction `from`: by its jump if `jumped`, else by falling through. */
struct evidence evidence_gather(const struct flow_graph *graph, uint32_t from, bool jumped);
/* False only if the registers contradict it. */
bool evidence_holds(const struct evidence *evidence, const struct registers *registers);
