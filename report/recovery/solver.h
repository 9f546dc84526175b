/*
 * solver: the last step. Carries facts through loads, sums and phi nodes, to a fixed point. It is
 * optimistic: all roots begin undecided, and a phi node ignores its undecided operands.
 */
#pragma once

#include "report/recovery/objects.h"

/*
 * A number that is `residue` plus some multiple of `modulus`. Modulus 0 is just `residue`.
 * After 64-bit arithmetic the residue is not reduced: in 8 * i + 24, 24 may be a member's offset.
 */
struct congruence {
	uint64_t modulus;
	int64_t residue;
};

#define ANY_NUMBER ((struct congruence){ .modulus = 1 })

static inline struct congruence congruence_make(uint64_t modulus, uint64_t residue)
{
	if (modulus > INT32_MAX || magnitude(residue) > INT32_MAX)
		return ANY_NUMBER;
	return (struct congruence){ modulus, residue };
}

struct solution {
	uint32_t root;
	bool decided;
	bool abandoned; /* by RULE_UNSETTLED */
	uint32_t evaluated_at;
	uint32_t changed_at;
	struct congruence congruence;
	struct fact_set facts; /* true wherever the root is */
};

struct solutions {
	struct solution *at; /* a vector, in the order of evaluation */
	size_t count, capacity;
	uint32_t *of_root; /* an index plus one, or 0 if no address depends on the root */
	uint32_t clock;	   /* counts evaluations */
};

enum solver_goal {
	SOLVE_FOR_SEEDS, /* what seeds_from_uses() asks: where words are stored, and what is called
			  */
	SOLVE_FOR_ANSWERS,
};

void solver_run(struct analysis *analysis, enum solver_goal goal);
void solver_free(struct solutions *solutions);
/* Of `factor` * `value`. */
struct congruence solver_congruence(const struct analysis *analysis, struct value value,
				    int64_t factor);
/* What lies around address `value` at instruction `index`. False while that is undecided. */
bool solver_facts(struct analysis *analysis, struct value value, uint32_t index,
		  struct fact_set *facts);
/* The same, with the seeds that hold in `block`. `index` may be NO_ID, for any time. */
bool solver_facts_in(struct analysis *analysis, struct value value, uint32_t index, uint32_t block,
		     struct fact_set *facts);
/* The same for an access, which may also be to one piece of a variable that has been split up. */
bool solver_accessed(struct analysis *analysis, struct value address, uint32_t index,
		     enum stack_query query, struct fact_set *facts);
/* What the pointer stored at `address` points to. */
bool solver_pointees(struct analysis *analysis, struct value address, uint32_t index,
		     struct fact_set *pointees);
