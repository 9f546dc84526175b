/*
 * lost_address: the address of a load that overwrote its own base or index, as in
 * "mov (%rax),%rax". Where the registers can't give it, they may give a stand-in: a number that
 * varies as the address does, and so tells only how much memory the load ranges over.
 */
#pragma once

#include "common/base/arena.h"
#include "common/flow/flow_graph.h"

struct lost_address;

/* For instruction `index` having just run. NULL if it lost nothing, or nothing makes up for it. */
const struct lost_address *lost_address_plan(const struct flow_graph *graph, uint32_t index,
					     struct arena *arena);

/* Each takes the load's operand, and gives 0 if it has no answer. `plan` may be NULL. */
uint64_t lost_address_recover(const struct lost_address *plan, struct memory_operand operand,
			      const struct registers *registers);
/* `ip` is where the load lies in memory. */
uint64_t lost_address_stand_in(const struct lost_address *plan, struct memory_operand operand,
			       const struct registers *registers, uint64_t ip);
