/* Finds the table that a switch statement or a computed goto jumps through. */
#include "common/arch/x86_64/x86_64.h"

enum {
	LOOK_BACK = 24 /* instructions between a table's load and its jump */
};

/* The last instruction before `index`, in a straight line, that writes `reg`; or NULL. */
static const struct instruction *last_write(const struct instruction *all, uint32_t index,
					    uint8_t reg)
{
	for (int steps = 0; index && steps < LOOK_BACK; steps++) {
		const struct instruction *instruction = &all[--index];

		if (!instruction_falls_through(instruction))
			break;
		if (instruction->written & BIT(reg))
			return instruction;
	}
	return NULL;
}

static bool loads_table_entry(const struct instruction *load)
{
	return load && load->access == ACCESS_LOAD && load->memory.form == ADDRESS_PLAIN &&
	       is_register(load->memory.index) &&
	       (load->memory.size == 8 || load->memory.size == 4);
}

/* The instruction that fetches the entry for the jump at `index`, or NULL. */
static const struct instruction *find_load(const struct instruction *all, uint32_t index)
{
	const struct instruction *at = &all[index];

	if (at->target == OPERAND_MEMORY)
		return loads_table_entry(at) ? at : NULL;
	for (uint8_t reg = at->target; is_register(reg);) {
		at = last_write(all, at - all, reg);
		if (!at || loads_table_entry(at))
			return at;
		if (at->operation == OP_ADD && is_register(at->source)) {
			const struct instruction *other = last_write(all, at - all, at->source);

			if (loads_table_entry(other))
				return other;
		} else if (at->operation == OP_MOVE || at->operation == OP_EXTEND) {
			reg = at->source;
		} else {
			break;
		}
	}
	return NULL;
}

static bool takes_address(const struct instruction *instruction, uint8_t reg)
{
	return instruction->operation == OP_LEA && instruction->target == reg &&
	       instruction->memory.form == ADDRESS_IN_BINARY;
}

static void add_dispatch(dispatch_vector *found, uint32_t jump, uint64_t base,
			 struct memory_operand entry)
{
	uint64_t table = base + entry.displacement;

	vector_push(found, { table, table, jump, entry.size, .scale = 1, .is_signed = true });
}

void x86_find_dispatches(const struct instruction *all, size_t count, uint32_t jump,
			 dispatch_vector *found)
{
	const struct instruction *load = find_load(all, jump);

	if (!load)
		return;
	struct memory_operand entry = load->memory;

	if (!is_register(entry.base)) {
		add_dispatch(found, jump, 0, entry);
		return;
	}
	/* Unoptimised code scales the index itself, and has the table in either register. */
	uint8_t holders[] = { entry.base, entry.scale == 1 ? entry.index : entry.base };

	for (size_t i = 0; i < ARRAY_SIZE(holders); i++) {
		const struct instruction *lea = last_write(all, load - all, holders[i]);

		if (lea && takes_address(lea, holders[i])) {
			add_dispatch(found, jump, lea->memory.displacement, entry);
			return;
		}
	}
	/* The address was taken outside a loop: any that this register gets may be the one. */
	for (const struct instruction *lea = all; lea < all + count; lea++)
		if (takes_address(lea, entry.base))
			add_dispatch(found, jump, lea->memory.displacement, entry);
}
