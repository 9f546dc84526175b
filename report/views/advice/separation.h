/*
 * separation: which members of a struct must not come to share a cache line, in one object or in
 * neighbouring ones: those that one thread writes and another uses, and those that the author
 * has kept apart by padding or alignment.
 */
#pragma once

#include "report/views/advice/arrangement.h"
#include "report/views/advice/thread_uses.h"

/* The arrays have an item for each member, in the declared order. */
struct separation {
	const struct type *type;
	bool is_threaded; /* if not, `threads` is not filled in */
	bool is_padded;
	bool is_surrounded; /* by the members of a larger struct, which threads use too */
	struct member_threads *threads;
	size_t *regions; /* how many paddings and alignments to a line come before it */
};

/* `may_share` if the program could use threads or shared memory, even if it was not seen to. */
void separation_init(struct separation *separation, struct thread_uses *uses,
		     const struct type *type, bool may_share);
void separation_free(struct separation *separation);
/* Whether the member is best put between the hot ones and the rest. */
bool separation_is_spacer(const struct separation *separation, const struct member *member);
/*
 * False if `after` brings together what must stay apart. If it is aligned to end false sharing
 * anyway, more of its members are made to start lines, where that helps.
 */
bool separation_enforce(const struct separation *separation, const struct arrangement *before,
			struct arrangement *after);
