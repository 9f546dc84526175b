/*
 * seeds: the third step. A seed is a fact about a root that the debug info states, or that a typed
 * use implies; each block where that happens attests it. seeds.c collects them, and seed_reach.c
 * decides in which other blocks they hold.
 */
#pragma once

#include "report/recovery/facts.h"
#include "report/recovery/values.h"

struct seed {
	struct seed_key {
		uint64_t identity; /* of the type */
		uint32_t root;
		int32_t position;
	} key;
	struct fact fact;
	uint32_t previous;	   /* of the same root, plus one */
	uint32_t last_attestation; /* plus one */
	uint8_t *marks;		   /* for each block; NULL until they are needed */
	bool marks_are_current;
	bool is_refuted; /* it was a guess, and some access doesn't fit it */
	bool early_access_is_judged;
	bool has_early_access;
};

/* Why and where a seed is stated. */
struct statement {
	enum rule rule;
	uint32_t index; /* an instruction */
	uint32_t block;
};

struct attestation {
	uint64_t key;		       /* seed << 32 | block */
	uint32_t previous;	       /* of the same seed, plus one */
	uint32_t index : 24, rule : 8; /* of the first statement in the block */
};

struct search_step {
	uint32_t block;
	uint32_t came_from; /* a step, or NO_ID */
};

struct seeds {
	KEY_TABLE(struct seed) all;
	uint32_t *last_of_root; /* a seed plus one, or 0 */
	KEY_TABLE(struct attestation) attested;
	KEY_SET(struct value) void_pointers; /* the values of such variables */
	struct arena marks;
	struct search_step *search; /* the queue of a breadth-first search */
	uint32_t *visit_marks;	    /* for each block, the last search that visited it */
	uint32_t visit;
};

void seeds_from_debug_info(struct analysis *analysis);
/* From what the solver has found. */
void seeds_from_uses(struct analysis *analysis);
void seeds_free(struct seeds *seeds);

/* What a placement says about the value that its anchor and addend make. */
bool placement_fact(const struct placement *placement, struct fact *fact);
/* `fact` is about the address `value`. */
void seeds_attest(struct analysis *analysis, struct value value, struct fact fact,
		  struct statement statement);
void seeds_attest_in(struct analysis *analysis, uint32_t id, struct statement statement);
/* RULE_NONE if `block` attests the seed, RULE_OTHER_PATH if it does not hold there, or why it does.
 */
enum rule seeds_reach(struct analysis *analysis, uint32_t id, uint32_t block);
/* Adds the facts about `root` that hold in `block`. */
void seeds_holding(struct analysis *analysis, uint32_t root, uint32_t block,
		   struct fact_set *facts);
/* The same for the seeds that are guesses, which that leaves out. */
void seeds_guessed(struct analysis *analysis, uint32_t root, uint32_t block,
		   struct fact_set *facts);
