/*
 * step_back: from where an interrupt stopped a thread to the instruction that it had waited for.
 *
 * An interrupt lets the oldest unfinished instruction retire and reports the next one, so the
 * culprit is whichever instruction ran last. A plan lists the candidates once for each address;
 * each sample's registers then rule out the ones that can't have run.
 */
#pragma once

#include "common/flow/lost_address.h"
#include "common/model/batch.h"

struct verdict {
	enum blame blame;
	const struct instruction *instruction; /* NULL unless blame_names_instruction() */
	uint8_t access; /* enum access: what it waited for; if ambiguous, what all candidates do */
	bool is_only_likely; /* a candidate remained that is too quick to get many ticks */
	uint8_t site_flags;  /* enum site_flag */
	const struct lost_address *lost;
};

enum skid {
	SKID_UNKNOWN,
	SKID_NONE,
	SKID_ONE_INSTRUCTION, /* a trap after the access: PEBS at precise_ip 1, data breakpoints */
	SKID_INTERRUPT,	      /* a timer */
	SKID_AT_STALL,	      /* a timer, on a CPU that abandons the instruction and reports that */
};

struct step_back_plan;

/* Lives in `arena`, and needs the graph no longer. NULL if no instruction starts at `address`. */
struct step_back_plan *step_back_plan(const struct flow_graph *graph, uint64_t address,
				      struct arena *arena);
/* Adds what SKID_AT_STALL needs, which others shouldn't pay for. */
void step_back_plan_for_stall(struct step_back_plan *plan, const struct flow_graph *graph);
/* `plan` may be NULL. */
struct verdict step_back(const struct step_back_plan *plan, enum skid skid,
			 const struct registers *registers);

/* The bits of the flags register that can change what step_back() says. `plan` may be NULL. */
uint32_t step_back_flags_that_count(const struct step_back_plan *plan);

/* Of the blamed access, or 0 if it can't be known. `bias` is where the binary was loaded. */
uint64_t verdict_address(struct verdict verdict, enum access access,
			 const struct registers *registers, uint64_t bias);
/* For COLUMN_STAND_IN, where that gives 0. */
uint64_t verdict_stand_in(struct verdict verdict, const struct registers *registers, uint64_t bias);
