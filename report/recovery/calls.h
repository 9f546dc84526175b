/* calls: finds the prototypes of the functions that a function calls, and its own. */
#pragma once

#include "report/recovery/values.h"

struct callee {
	uint64_t key; /* its address */
	uint64_t changed_registers;
};

struct known_result {
	uint64_t key; /* the callee's address */
	struct fact_set facts;
};

struct known_prototype {
	struct {
		int64_t address; /* of the callee, or of its slot in the GOT */
		uint64_t is_slot;
	} key;
	const struct prototype *prototype; /* or NULL */
};

/* What has been looked up so far. */
struct calls {
	KEY_TABLE(struct callee) callees;
	KEY_TABLE(struct known_prototype) prototypes;
	KEY_TABLE(struct known_result) results;
};

void calls_free(struct calls *calls);
/* A tail call counts too. */
bool calls_is_call(const struct analysis *analysis, const struct instruction *instruction);
/* NULL if it is not known. Indirect calls are known only once the solver has run. */
const struct prototype *calls_prototype(struct analysis *analysis, uint32_t index);
/* If `loaded` was read from a vtable: what it is, and the object that led there. Else NULL. */
const struct vtable_entry *calls_vtable_entry(struct analysis *analysis, struct value loaded,
					      uint32_t index, struct value *object);
/* The BIT() of each register that the call may change. */
uint64_t calls_changed_registers(struct analysis *analysis, const struct instruction *call);
const struct prototype *calls_own_prototype(const struct analysis *analysis);
/* By its name. An allocator's view of a block has nothing to do with its user's type. */
bool calls_manages_memory(const char *name);
/* The BIT() of each register that the instruction hands to another function, if `solves_calls`. */
uint64_t calls_registers_to_solve(const struct analysis *analysis,
				  const struct instruction *instruction);
/* Adds what the code of a direct call's callee shows of its result. */
void calls_add_returned(struct analysis *analysis, uint32_t index, struct fact_set *facts);
