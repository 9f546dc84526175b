/*
 * Finds the table that a switch statement or a computed goto jumps through. A switch is:
 *
 *     cmp w0, #5; b.hi default
 *     adrp x1, table; add x1, x1, :lo12:table
 *     ldrb w1, [x1, w0, uxtw]; adr x2, origin; add x1, x2, w1, sxtb #2; br x1
 */
#include "common/arch/arm64/arm64.h"

enum {
	LOOK_BACK = 24, /* instructions between a table's load and its jump */
	MOST_STEPS = 4, /* from a page's address to a table's */
};

struct definition {
	const struct instruction *at; /* NULL if none was found */
	struct effect effect;
	struct memory_operand place;
};

static struct definition definition_by(const struct instruction *at, uint8_t reg)
{
	struct effects effects;

	first_effect(at, &effects);
	const struct effect *effect = effects_setting(&effects, reg);

	return effect ? (struct definition){ at, *effect, effects.accesses->place }
		      : (struct definition){ 0 };
}

/* The last before `user` in a straight line; or if `anywhere`, in the order of addresses. */
static struct definition last_definition(const struct instruction *all,
					 const struct instruction *user, uint8_t reg, bool anywhere)
{
	for (const struct instruction *at = user;
	     at > all && (anywhere || user - at < LOOK_BACK);) {
		if (!instruction_falls_through(--at) && !anywhere)
			break;
		if (at->written & BIT(reg))
			return definition_by(at, reg);
	}
	return (struct definition){ 0 };
}

/* The address in the binary that it gives, or 0. */
static uint64_t address_defined(const struct instruction *all, struct definition found)
{
	uint64_t added = 0;

	for (int step = 0; found.at && step < MOST_STEPS; step++) {
		const struct effect *effect = &found.effect;

		if (effect->kind == EFFECT_ADDRESS && found.place.form == ADDRESS_IN_BINARY)
			return found.place.displacement + added;
		if (effect->kind == EFFECT_SUM && effect->b == OPERAND_IMMEDIATE)
			added += effect->factor * effect->immediate;
		else if (effect->kind != EFFECT_COPY || !is_register(effect->a))
			break;
		found = last_definition(all, found.at, effect->a, true);
	}
	return 0;
}

/* From the test just before the load, which sends larger indexes elsewhere; or 0. */
static uint32_t entry_count(const struct instruction *all, const struct instruction *load)
{
	const struct instruction *at = load;
	struct effects effects;

	while (at > all && load - at < LOOK_BACK && (--at)->flow == FLOW_NEXT)
		continue;
	if (!is_conditional_branch(at->encoding) || field(at->encoding, 3, 0) != IF_HIGHER)
		return 0;
	while (at > all && load - at < LOOK_BACK && !at->writes_flags)
		at--;
	struct effect test = first_effect(at, &effects);
	struct definition index = last_definition(all, load, load->memory.index, false);

	if (!is_subtraction_with_flags(at->encoding) || test.b != OPERAND_IMMEDIATE)
		return 0;
	/* The index is the register that was tested, or a copy of that. */
	bool is_same = index.at && index.at > at
			       ? index.effect.kind == EFFECT_COPY && index.effect.a == test.a
			       : load->memory.index == test.a;

	return is_same ? test.immediate + 1 : 0;
}

static bool loads_entry(struct definition found)
{
	return found.at && found.at->access == ACCESS_LOAD && found.place.form == ADDRESS_PLAIN &&
	       is_register(found.place.index) && is_memory(found.effect.a);
}

static void add_tables(const struct instruction *all, size_t count, const struct instruction *load,
		       struct dispatch dispatch, dispatch_vector *found)
{
	uint8_t base = load->memory.base;
	struct definition near = last_definition(all, load, base, false);

	/* If the address was taken outside a loop, any that this register gets may be the one. */
	for (const struct instruction *at = near.at ?: all;
	     at < (near.at ? near.at + 1 : all + count); at++) {
		struct definition any = at->written & BIT(base) ? definition_by(at, base)
								: (struct definition){ 0 };
		bool is_page = any.effect.kind == EFFECT_ADDRESS && bit(at->encoding, 31);

		dispatch.table = is_page && !near.at ? 0 : address_defined(all, any);
		if (dispatch.table)
			vector_push(found, dispatch);
	}
}

void arm64_find_dispatches(const struct instruction *all, size_t count, uint32_t jump,
			   dispatch_vector *found)
{
	struct definition load = last_definition(all, &all[jump], all[jump].target, false);
	struct dispatch dispatch = { .jump = jump, .scale = 1 };

	if (load.at && load.effect.kind == EFFECT_SUM && is_register(load.effect.b)) {
		struct definition sum = load;

		load = last_definition(all, sum.at, sum.effect.b, false);
		dispatch.origin =
			address_defined(all, last_definition(all, sum.at, sum.effect.a, true));
		dispatch.scale = sum.effect.factor;
		dispatch.is_signed = sum.effect.b_extension < 0 || load.effect.factor < 0;
	}
	if (!loads_entry(load) || (load.place.size < WORD) != (dispatch.origin != 0))
		return;
	dispatch.entry_size = load.place.size;
	dispatch.count = entry_count(all, load.at);
	add_tables(all, count, load.at, dispatch, found);
}
