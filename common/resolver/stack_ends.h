/*
 * stack_ends: where each thread's first frame is. Above that, a copy of the stack has thread-locals
 * or the environment, which are often ten times its frames. The resolver finds the ends, so that
 * the thread that drains the rings can leave the rest there. An end is only a hint, which each copy
 * has to bear out. A zeroed table is empty. Thread-safe.
 */
#pragma once

#include "common/resolver/records.h"

struct stack_end {
	uint64_t address; /* the stack pointer of the first function; or 0 */
	uint64_t word;	  /* the one just below: the return address into that function */
};

struct stack_ends {
	struct stack_end by_tid[1 << 12];
};

void stack_ends_set(struct stack_ends *ends, uint32_t tid, struct stack_end end);
/* How many bytes of its copy of the stack a sample of this machine needs. */
size_t stack_ends_bytes_needed(const struct stack_ends *ends, const struct raw_sample *sample);
