/* walk: one stack, as its frames are found from the innermost out. Private to this folder. */
#pragma once

#include "common/resolver/call_sites.h"
#include "common/resolver/resolver_state.h"

/* What the kernel walks, unless kernel.perf_event_max_stack has been raised. */
enum {
	KERNEL_WALK_DEPTH = 127
};

struct walk {
	struct resolver *resolver;
	struct process *process;
	const struct arch *arch;	     /* of the user's code */
	u64_vector *addresses;		     /* if not NULL, it is filled in place of `locations` */
	uint32_t locations[MAX_STACK_DEPTH]; /* innermost first, from the sample's own */
	size_t depth;
	enum cpu_mode innermost_mode;
	bool is_unproven;     /* a frame may be missing, so it counts as cut */
	enum cut_cause cause; /* if it is cut */
	struct stack_end end; /* if the thread's first frame was in the copy */
	/* For a precise sample. */
	struct called_function sampled; /* frames inside its innermost call are passed over */
	size_t passed;
	bool doubts_caller; /* the first return address may be from another function's frame */
};

/* What the kernel found by frame pointers, from the registers that the stack was copied at. */
struct return_chain {
	const void *addresses;
	size_t count;
	bool is_full;	   /* the kernel stopped at its limit */
	bool is_the_stack; /* and no mere aid to unwinding, so it is followed even past a gap */
};

bool walk_is_in_sampled_function(const struct walk *walk, struct place place);
/* A return address may be the first of another function, or of another line. */
struct place walk_locate(struct walk *walk, enum cpu_mode mode, uint64_t ip, bool interrupted);
/* False if the walk must end before it. */
bool walk_add(struct walk *walk, struct place place);
/* Takes back the outer frames. */
void walk_shorten(struct walk *walk, size_t depth);
/* Whether it reached the thread's first function. `chain` may be empty. */
bool walk_user_stack(struct walk *walk, const struct registers *registers, struct cursor stack,
		     struct return_chain chain);
/* The same with no copy, from `ip`. Of the registers, only the link register is of use. */
bool walk_user_chain(struct walk *walk, uint64_t ip, const struct registers *registers,
		     struct return_chain chain);
/* For struct unwinding. */
uint64_t walk_signature_bits(const struct arch *arch, const struct process *process);
