/*
 * thread_uses: which threads read and write each member of a struct. It needs no data addresses,
 * and ignores the filters. A store can be too cheap to be sampled, so a thread counts as making
 * every access of each function that it was seen in.
 */
#pragma once

#include "report/workspace/workspace.h"

/* Beside a thread's id in the catalog. */
#define NO_THREAD NO_ID
#define SEVERAL_THREADS (NO_ID - 1)

struct member_threads {
	uint32_t user; /* it reads or writes */
	uint32_t writer;
};

struct thread_uses;

struct thread_uses *thread_uses_create(struct workspace *workspace);
void thread_uses_destroy(struct thread_uses *uses);
/*
 * Whether a recording has several threads that could reach the type: those that ran its binary's
 * code or used it, and the others in their processes. If so, fills in an item for each of its
 * members.
 */
bool thread_uses_of(struct thread_uses *uses, const struct type *type,
		    struct member_threads *members);
/* After that: whether it is a member of a struct whose other members are in use. */
bool thread_uses_surround(const struct thread_uses *uses, const struct type *type);
