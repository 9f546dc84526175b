/*
 * values: the second step. Puts registers and stack slots in SSA form, each as a root plus a
 * constant. A root is an SSA name: the result of one operation, or a phi node. Copies, spills and
 * added constants make no new root, so what is learnt of one is learnt of all.
 */
#pragma once

#include "common/base/key_table.h"
#include "report/recovery/recovery.h"

struct value {
	uint32_t root;
	int32_t offset;
};

/* Roots that every function has. A constant is ROOT_ZERO plus an offset. */
enum {
	ROOT_UNKNOWN, /* of a stack slot whose contents were not seen */
	ROOT_ZERO,
	ROOT_IMAGE, /* where the binary was loaded */
	ROOT_FRAME, /* the stack pointer before the call */
	ROOT_THREAD_POINTER,
	ROOT_THREAD_BLOCK, /* the binary's thread-local variables */
	ROOT_PER_CPU,	   /* what turns the address of a per-CPU variable into some CPU's copy */
	FIXED_ROOTS,
};

enum root_kind {
	ROOT_IS_OPAQUE,
	ROOT_IS_JOIN,	  /* a phi node: what each predecessor of `block` has in key.location */
	ROOT_IS_CHOICE,	  /* a or b */
	ROOT_IS_SUM,	  /* a + factor * b */
	ROOT_IS_MULTIPLE, /* of `factor`, by masking */
	ROOT_IS_BOOLEAN,  /* 0 or 1; in the low byte alone, if `narrow` */
	ROOT_IS_LOAD,	  /* from address a */
	ROOT_IS_RESULT,	  /* of a call */
	ROOT_IS_IMPORT,	  /* the address of another binary's variable, from the GOT */
};

struct root {
	struct root_key {
		uint32_t place;	   /* an instruction, or their count plus a block */
		uint32_t location; /* a register, their count plus a slot, or a temporary */
	} key;
	enum root_kind kind;
	bool narrow;   /* made by 32-bit arithmetic, so it is no pointer */
	bool is_stack; /* the stack pointer after it was realigned */
	uint32_t block;
	struct value a;
	struct value b;
	int32_t factor;
};

struct instruction_values {
	struct value *registers; /* before it runs */
	struct value addresses[MOST_ACCESSES];
	struct value loaded[MOST_ACCESSES]; /* where a whole word is used */
};

struct values {
	struct instruction_values *at; /* for each instruction */
	struct value *registers;       /* what those point into */
	KEY_TABLE(struct root) roots;
	KEY_SET(struct value) slots; /* the addresses of the stack slots that are followed */
	struct value *exit_states;   /* for each block, each register and then each slot */
	struct value in_body[MOST_REGISTERS]; /* the stack and frame pointers, after the prologue */
};

static inline bool value_equal(struct value a, struct value b)
{
	return a.root == b.root && a.offset == b.offset;
}

static inline struct value value_plus(struct value value, int64_t addend)
{
	return (struct value){ value.root, (uint32_t)value.offset + (uint32_t)addend };
}

enum {
	MOST_SLOTS = 256
};

struct slot_set {
	uint64_t words[MOST_SLOTS / 64];
};

static inline bool slot_set_has(const struct slot_set *set, size_t slot)
{
	return set->words[slot / 64] & BIT(slot % 64);
}

void values_compute(struct analysis *analysis);
void values_free(struct values *values);
struct value values_new_root(struct analysis *analysis, uint32_t block, struct root root);
/* a + factor * b, in terms of the root of one of `known` that is that sum; or ROOT_UNKNOWN. */
struct value values_find_sum(const struct analysis *analysis, const struct value *known,
			     size_t count, struct value a, struct value b, int64_t factor);
/* Applies instruction `index` to `state`. `escaped` marks the slots that a callee may change. */
void values_transfer(struct analysis *analysis, uint32_t index, struct value *state,
		     const struct slot_set *escaped);
