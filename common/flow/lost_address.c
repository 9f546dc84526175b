#include "common/flow/lost_address.h"

#include "common/base/key_table.h"
#include "common/flow/chase.h"
#include "common/flow/replay.h"

enum {
	INDEX_BITS = 36 /* of a stand-in; those above tell instructions apart */
};

enum remedy {
	REMEDY_REPLAY, /* the true address */
	REMEDY_NEXT_LINK,
	REMEDY_INDEX,
};

struct lost_address {
	enum remedy remedy;
	uint8_t lost; /* the register */
	const struct replay *replay;
};

const struct lost_address *lost_address_plan(const struct flow_graph *graph, uint32_t index,
					     struct arena *arena)
{
	struct instruction load = flow_graph_instruction(graph, index);
	const struct memory_operand *operand = &load.memory;
	uint64_t lost = load.written & (BIT(operand->base) | BIT(operand->index));

	if (!(load.access & ACCESS_LOAD) || load.flags & INSTRUCTION_STACK_ACCESS ||
	    operand->form != ADDRESS_PLAIN || __builtin_popcountll(lost) != 1 ||
	    load.store_base != operand->base)
		return NULL;
	struct lost_address plan = { .lost = __builtin_ctzll(lost) };

	plan.replay = replay_plan(graph, index, plan.lost, arena);
	if (plan.replay)
		plan.remedy = REMEDY_REPLAY;
	else if (chase_is_link(graph, index, plan.lost))
		plan.remedy = REMEDY_NEXT_LINK;
	/* With a scale of 1, the register that survives may be the array and not the index. */
	else if (is_register(operand->index) && operand->index != plan.lost && operand->scale > 1)
		plan.remedy = REMEDY_INDEX;
	else
		return NULL;
	return arena_copy(arena, &plan, sizeof(plan));
}

uint64_t lost_address_recover(const struct lost_address *plan, struct memory_operand operand,
			      const struct registers *registers)
{
	if (!plan || plan->remedy != REMEDY_REPLAY)
		return 0;
	struct registers before = *registers;

	return replay_run(plan->replay, registers, &before.values[plan->lost])
		       ? registers_address(&before, operand)
		       : 0;
}

/* The last link of a chain may hold a null or a tagged number, which is the program's data. */
static uint64_t next_link(const struct lost_address *plan, struct memory_operand operand,
			  const struct registers *registers, uint64_t ip)
{
	uint64_t address = registers_address(registers, operand);
	bool is_pointer = plan->lost == operand.base && operand.size == sizeof(uint64_t);

	if (!is_plausible_address(registers, address) ||
	    is_kernel_address(address) != is_kernel_address(ip) || address % operand.size ||
	    (is_pointer && !registers->values[plan->lost]))
		return 0;
	return address;
}

uint64_t lost_address_stand_in(const struct lost_address *plan, struct memory_operand operand,
			       const struct registers *registers, uint64_t ip)
{
	if (!plan || plan->remedy == REMEDY_REPLAY)
		return 0;
	if (plan->remedy == REMEDY_NEXT_LINK)
		return next_link(plan, operand, registers, ip);
	if (!(registers->known & BIT(operand.index)))
		return 0;
	operand.base = OPERAND_NONE;
	return STAND_IN_OF_INDEX | (hash_mix(0, ip) << INDEX_BITS) % STAND_IN_OF_INDEX |
	       registers_address(registers, operand) % BIT(INDEX_BITS);
}
