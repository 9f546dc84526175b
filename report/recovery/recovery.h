/* recovery: finds the type that each memory access in a function goes to. */
#pragma once

#include "common/base/string_table.h"
#include "report/debuginfo/debug_info.h"
#include "report/recovery/readings.h"

/* What the analysis of one function needs from outside it. The hooks may be NULL. */
struct recovery_context {
	void *owner;		      /* passed to the hooks */
	struct string_table *strings; /* for `via` */
	/* How some other binary declares a function that has no debug info of its own; or NULL. */
	const struct prototype *(*declared_prototype)(void *owner, const char *symbol);
	/* Whether that instruction will be asked about. Without this, any may be. */
	bool (*wants_access)(void *owner, uint64_t address);
	/* If threads analyse at once: guards `strings` and the binary's call frames. Else NULL. */
	pthread_mutex_t *lock;
	bool solves_calls;  /* finds the types of arguments and results too, and not only of
			       addresses */
	bool is_for_result; /* of a callee, which looks into none of its own */
};

/* Packs hold these values. */
enum recovery_outcome {
	RECOVERY_FAILED,
	RECOVERY_TYPED,
	RECOVERY_AMBIGUOUS,
	RECOVERY_STACK,	    /* a slot that no variable lives in, or the canary */
	RECOVERY_GENERATED, /* the GOT or a jump table */
	RECOVERY_NOT_MEMORY,
	RECOVERY_NO_CODE,
};

/* How a loop gets from one object to the next. Packs hold these values. */
enum motion {
	MOTION_UNKNOWN,
	MOTION_STEPS,  /* by adding a constant */
	MOTION_CHASES, /* by what it read from the last */
};

struct route {
	uint32_t visit; /* the same for a function's accesses to one object; 0 if not known */
	enum motion motion;
};

struct recovered_access {
	enum recovery_outcome outcome;
	struct access_shape shape;
	struct reading reading; /* if typed */
	struct route route;	/* the same */
	bool stores;
	bool is_from_elsewhere;	    /* than an argument, so that no caller knows more */
	uint8_t container_argument; /* the position, plus one, of the one that has `via`; or 0 */
	const char
		*routine; /* if only a caller knew the type: what it called, mangled; else NULL */
};

struct analysis;

/* The entry point of the function that has code at `address`. `debug_info` may be NULL. */
bool recovery_function_entry(struct binary *binary, struct debug_info *debug_info, uint64_t address,
			     uint64_t *entry);
struct analysis *recovery_analyse(const struct recovery_context *context, struct binary *binary,
				  struct debug_info *debug_info, uint64_t entry);
void recovery_destroy(struct analysis *analysis);
DEFINE_CLEANUP(struct analysis, recovery_destroy)

const struct flow_graph *recovery_graph(const struct analysis *analysis);
/* These are for instruction `index` of the graph. `number` is that of one of its accesses. */
const struct effects *recovery_effects(const struct analysis *analysis, uint32_t index);
struct recovered_access recovery_access(struct analysis *analysis, uint32_t index, uint32_t number);
/* The first access; with the second, if that only goes on from it, as in the load of a pair. */
struct recovered_access recovery_whole_access(struct analysis *analysis, uint32_t index);
/* What is true whichever of two accesses was made: a member, a type, or RECOVERY_AMBIGUOUS. */
struct recovered_access recovery_common_answer(struct recovered_access a,
					       struct recovered_access b);
