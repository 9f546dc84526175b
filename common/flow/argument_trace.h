/*
 * argument_trace: which of a routine's arguments each of its addresses is made from. It needs no
 * symbols or debug info, and follows jumps into other functions, as hand-written code makes them.
 *
 * Each register is a linear combination of the arguments, plus a number that may be unknown. So the
 * destination cancels out of the load in this loop, which is how memmove() steps both pointers:
 *
 *     sub %rdi,%rsi; and $-64,%rdi; 1: vmovdqu (%rsi,%rdi),%ymm0; ...; add $64,%rdi; jmp 1b
 */
#pragma once

#include "common/binary/binary.h"

struct traced_access {
	struct {
		uint64_t address;
		uint64_t number; /* of the access, in its instruction */
	} key;
	/* These have the BIT() of each argument's register. */
	uint16_t added;	   /* once, on every path: so one of these is the pointer, if any is */
	uint16_t involved; /* in any way that may not cancel out */
	bool is_exact;	   /* the address is one argument plus `offset` */
	int32_t offset;
};

/* Has all the accesses that can be reached, or none if the code is too large to follow. */
typedef KEY_TABLE(struct traced_access) argument_trace;

/* For a call of `name`, or of `entry` if that is NULL. */
void argument_trace_run(argument_trace *trace, struct binary *binary, const char *name,
			uint64_t entry);
