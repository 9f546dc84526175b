/*
 * code_mark: what the kernel's own tables say about its code, and the bytes don't: the places that
 * it rewrites, and the ways in which control moves without a jump.
 */
#pragma once

#include "common/base/vector.h"

struct address_range {
	uint64_t start;
	uint64_t end;
};

/* The first three values are part of the file format. */
enum mark_kind {
	MARK_SWITCH,	/* a no-op or a jump to `target`, as a static key is set at the moment */
	MARK_WARNING,	/* a trap after which the code goes on */
	MARK_FAULT,	/* if it faults, the code goes on at `target` */
	MARK_REWRITTEN, /* `size` bytes that may have been replaced at boot by those at `target` */
};

struct code_mark {
	uint64_t address;
	uint64_t target;
	uint8_t kind; /* enum mark_kind */
	uint8_t size;
	uint8_t target_size; /* 0 for no-ops */
	bool is_call;	     /* it is replaced by some call, and `target` means nothing */
};

typedef VECTOR(struct code_mark) code_mark_vector;

/* Where those tables are. Any may be empty. */
struct kernel_tables {
	struct address_range switches;
	struct address_range bugs;
	struct address_range faults;
};
