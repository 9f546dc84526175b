/* call_arguments: what a function passes to its callees, and so what they access through it. */
#pragma once

#include "common/flow/argument_trace.h"
#include "report/recovery/recovery.h"

struct passed_argument {
	struct fact_set facts;
	uint32_t constant; /* its value, if that is a known positive number; else 0 */
	uint8_t position;
	uint8_t reg;
	bool is_on_stack;
};

struct described_call {
	struct address_range code; /* of the instruction */
	uint64_t target;	   /* in the same binary; or 0 if only `name` leads there */
	const char *name;	   /* mangled; may be "" if there is a target */
	bool is_tail_call;
	VECTOR(struct passed_argument) arguments; /* those of which anything is known */
};

typedef VECTOR(struct described_call) described_call_vector;

/* Appends the calls whose callee is known. The analysis must have had `solves_calls`.
 * `character` is the type for plain bytes. */
void call_arguments_describe(struct analysis *analysis, struct type *character,
			     described_call_vector *calls);
void call_arguments_free(described_call_vector *calls);
/* For an access that the callee makes. RECOVERY_FAILED unless it is through one known argument. */
struct recovered_access call_arguments_read(const struct described_call *call,
					    const struct traced_access *traced,
					    struct access_shape shape);
