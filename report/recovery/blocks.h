/* blocks: the first step. Cuts a function into basic blocks, and orders them. */
#pragma once

#include "report/recovery/recovery.h"

struct block {
	uint32_t first; /* instructions; none in a block that only joins or begins paths */
	uint32_t end;
	u32_vector predecessors;
	u32_vector successors;
	uint32_t rank;	  /* in reverse postorder, or NO_ID if nothing reaches it */
	bool is_entrance; /* control comes from outside to its one successor */
	bool leaves;	  /* control may go on outside the function */
};

struct blocks {
	struct block *at; /* a vector */
	size_t count, capacity;
	uint32_t *of_instruction;
	u32_vector order;	/* reverse postorder */
	uint32_t main_entrance; /* the block before the entry point, or NO_ID */
};

void blocks_build(struct analysis *analysis);
void blocks_free(struct blocks *blocks);
