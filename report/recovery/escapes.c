#include "report/recovery/escapes.h"

#include "report/recovery/analysis.h"

enum {
	/* How far an unnamed object whose address is taken is assumed to reach. */
	TEMPORARY_SIZE = 64
};

static void mark_escaped(const struct analysis *analysis, struct value address,
			 struct slot_set *escaped)
{
	struct fact_set objects = { 0 };
	/* What a callee stores in a temporary of Go's has the type of what was there. */
	int64_t first = address.offset,
		end = first + (go_is_analysed(analysis) ? 1 : TEMPORARY_SIZE);

	objects_on_stack(analysis, address, NO_ID, WHOLE_VARIABLES, &objects);
	each_fact(object, &objects) {
		if (object->flags & FACT_IN_ARRAY)
			continue;
		end = object == objects.at ? address.offset : end;
		first = MIN(first, address.offset - object->position);
		end = MAX(end, address.offset - object->position + (int64_t)object->type->size);
	}
	for (size_t i = 0; i < analysis->values.slots.count; i++) {
		struct value slot = analysis->values.slots.at[i].key;

		if (slot.root == address.root && slot.offset >= first && slot.offset < end)
			escaped->words[i / 64] |= BIT(i % 64);
	}
}

/* The address that the effect hands out, as in "x = &local"; or ROOT_UNKNOWN. */
static struct value address_taken(const struct analysis *analysis, uint32_t index,
				  const struct effect *effect)
{
	const struct instruction_values *values = &analysis->values.at[index];
	const struct arch *arch = analysis->arch;

	if (effect->to == arch->stack_pointer)
		return (struct value){ 0 };
	if (effect->kind == EFFECT_ADDRESS)
		return values->addresses[effect->a - OPERAND_MEMORY];
	if (effect->kind == EFFECT_COPY && effect->a == arch->stack_pointer &&
	    effect->to != arch->frame_pointer)
		return values->registers[effect->a];
	if (effect->kind == EFFECT_SUM && is_register(effect->a) && effect->a != effect->to &&
	    effect->b == OPERAND_IMMEDIATE)
		return value_plus(values->registers[effect->a],
				  effect->factor * (uint64_t)effect->immediate);
	return (struct value){ 0 };
}

/* Whether that added any. */
static bool add_slots(struct slot_set *set, const struct slot_set *more)
{
	uint64_t added = 0;

	for (size_t i = 0; i < ARRAY_SIZE(set->words); i++) {
		added |= more->words[i] & ~set->words[i];
		set->words[i] |= more->words[i];
	}
	return added;
}

void escapes_find(const struct analysis *analysis, struct slot_set *escaped)
{
	const struct blocks *blocks = &analysis->blocks;
	struct slot_set anywhere = { 0 };

	for (size_t i = 0; i < analysis->graph->instructions.count; i++) {
		each_effect(effect, &analysis->effects[i]) {
			struct value taken = address_taken(analysis, i, effect);

			if (value_is_on_stack(analysis, taken))
				mark_escaped(analysis, taken, &escaped[blocks->of_instruction[i]]);
		}
	}
	for (uint32_t id = 0; id < blocks->count; id++)
		add_slots(&anywhere, &escaped[id]);
	/* Anything may have run before a landing pad. */
	for (uint32_t id = 0; id < blocks->count; id++)
		if (blocks->at[id].is_entrance && id != blocks->main_entrance)
			escaped[id] = anywhere;
	for (bool changed = true; changed;) {
		changed = false;
		vector_each(id, &blocks->order)
			vector_each(next, &blocks->at[*id].successors)
				changed |= add_slots(&escaped[*next], &escaped[*id]);
	}
}
