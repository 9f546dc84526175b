/*
 * lbr: turns a call stack from the CPU's last branch records into a callchain like the kernel's.
 * Private to this folder.
 */
#pragma once

#include "common/resolver/resolver_state.h"

struct lbr_sample {
	struct raw_sample raw;
	uint64_t callchain[MAX_STACK_DEPTH];
};

/* Returns `raw` if it is of a kernel thread, and otherwise the copy in `ret`. */
const struct raw_sample *lbr_as_callchain(struct resolver *resolver, struct process *process,
					  const struct raw_sample *raw, struct lbr_sample *ret);
