/* unwind: one step from a frame to its caller's, over a copy of the top of a thread's stack. */
#pragma once

#include "common/unwind/call_frames.h"

struct unwinding {
	const struct arch *arch;
	struct registers registers;
	bool interrupted;      /* `ip` is where the thread stopped, and not a return address */
	bool by_frame_pointer; /* that is how this frame was reached */
	bool ran_out;	       /* a word that it needed lay beyond the copy */
	uint64_t signature;    /* the bits of a return address that are not part of it */
	uint64_t stack_start;
	struct cursor stack;
};

enum unwind_step {
	UNWIND_CALLER, /* the state is now the caller's */
	UNWIND_ROOT,   /* there is none */
	UNWIND_STUCK,  /* there may be one, but it can't be found */
};

/*
 * Where no table gives a rule, follows the frame pointer. With a link register, that leaves the
 * stack pointer unknown, and its value a lower bound.
 */
enum unwind_step unwind_step(struct unwinding *state, const struct frame_rule *rule);
/* The steps from `link` to the frame pointer in `state`, within the copy; or SIZE_MAX. */
size_t unwind_count_links(struct unwinding state, uint64_t link, size_t most);
