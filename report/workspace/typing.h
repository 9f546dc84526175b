/* typing: gives each cell of a profile the type and place that it accessed, or the reason why not.
 */
#pragma once

#include "report/binaries/code.h"

enum untyped_reason {
	UNTYPED_NOT_MEMORY,
	UNTYPED_STACK,
	UNTYPED_GENERATED,
	UNTYPED_NO_CODE,
	UNTYPED_NO_DEBUG_INFO,
	UNTYPED_IMPRECISE,
	UNTYPED_AMBIGUOUS,
	UNTYPED_UNRESOLVED,
	UNTYPED_FILTERED,
	UNTYPED_REASON_COUNT,
};

const char *untyped_reason_name(enum untyped_reason reason);
const char *untyped_reason_meaning(enum untyped_reason reason);

struct typed_access {
	struct spot spot; /* its type is NULL if there is none */
	struct access_shape shape;
	uint32_t alternative; /* as in struct reading */
	const char *via;      /* the member that pointed to it, or NULL */
	const char *routine;  /* as in struct recovered_access */
	enum untyped_reason reason;
};

/* As enum detail. */
#define TYPING_DETAILS (DETAIL_INSTRUCTION | DETAIL_DATA)

struct typing;

struct typing *typing_create(struct profile *profile, struct code_index *code);
void typing_destroy(struct typing *typing);
struct typed_access typing_with_caller(struct typing *typing, const struct cell_key *cell);
/* The member whose pointer led to the struct that the cell accessed. Printable, or NULL. */
const char *typing_lead(struct typing *typing, const struct cell_key *cell,
			const struct type *type);
/* From its own function alone, for a model that needs one answer for each instruction. */
struct typed_access typing_of_cell(struct typing *typing, const struct cell_key *cell);
/* From the code alone. `access` picks the operand of a string copy. */
struct typed_access typing_of_instruction(struct typing *typing, uint32_t binary, uint64_t address,
					  enum access access);

/* These are printable, and last as long as the profile. Untyped accesses give "(reason)". */
/* "struct node", or "char, via struct buffer.data, in memcmp". */
const char *typing_type_label(struct typing *typing, const struct typed_access *access);
/* "memcmp", or NULL. */
const char *typing_routine_name(struct typing *typing, const struct typed_access *access);
/* "struct node.run.next". Members are joined by + if all are touched, and by | if any may be. */
const char *typing_member_label(struct typing *typing, const struct typed_access *access);

/* A label, with what keeps types of the same name apart. Has no padding. */
struct typed_subject {
	const char *label;
	uint64_t identity;
	uint64_t binary; /* or NO_ID */
};

/* Ids count from 0. */
uint32_t typing_subject_id(struct typing *typing, const struct typed_access *access,
			   const char *label);
struct typed_subject typing_subject(const struct typing *typing, uint32_t id);
