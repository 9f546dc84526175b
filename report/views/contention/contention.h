/*
 * contention: the cache lines that threads take from each other, found from sampled data addresses.
 * The threads may be of several processes, if the line is in shared memory or in the kernel.
 * Samples on one line must interleave on different CPUs, near a write, or else report a HITM.
 */
#pragma once

#include "report/views/contention/clashes.h"

/* As enum detail. */
#define CONTENTION_DETAILS (DETAIL_INSTRUCTION | DETAIL_TASK)

/* The bytes of a line that one member takes. Strings are printable. */
struct shared_member {
	uint32_t offset; /* in the line */
	uint32_t size;
	const char *name;
	struct spot spot; /* its type is NULL if there is none */
	struct cost cost;
	u32_vector readers; /* sorted tids */
	u32_vector writers;
	VECTOR(const char *) sources;	    /* "function file:line", the costliest first */
	VECTOR(struct location_key) places; /* an instruction of each of those */
};

struct contender {
	uint32_t pid;
	const char *name;
	u32_vector tids; /* sorted */
};

struct contended_line {
	enum memory_kind memory;
	uint64_t address;   /* as linked, if it is in a binary; an offset, in shared memory */
	const char *object; /* the global or the shared memory; or NULL */
	VECTOR(struct contender) processes; /* by pid */
	uint32_t threads;
	bool is_true_sharing; /* the threads use the same bytes */
	uint64_t hitm;
	struct cost cost;
	VECTOR(struct shared_member) members; /* by offset */
};

/* Costs are summed over the events. With an address, a load that also stores counts once. */
struct contention {
	struct workspace *workspace;
	struct cost total;
	uint64_t whole_time;   /* of the run, whatever the filters keep; 0 if it has none */
	uint64_t with_address; /* of total.samples */
	/* As in struct clashes. */
	uint64_t first_time;
	uint64_t last_time;
	VECTOR(struct contended_line) lines; /* costliest first */
};

/* `contention` must be zeroed. */
struct error *contention_find(struct contention *contention, struct workspace *workspace);
void contention_free(struct contention *contention);
/* Of that type's members, on the contended lines. */
uint64_t contention_miss_time(const struct contention *contention, const struct type *type);
