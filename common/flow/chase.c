#include "common/flow/chase.h"

enum {
	LONGEST_TRIP = 64,    /* instructions round the loop */
	MOST_VISITS = 256,    /* on all paths together */
	LINKS_THAT_PROVE = 2, /* with no loop; one more may be "object->vtable->method" */
	IN_SLOT = OPERAND_MEMORY,
};

struct search {
	const struct flow_graph *graph;
	uint32_t start;
	struct memory_operand first; /* what `start` loads */
	uint8_t reg;
	uint8_t width; /* a copy of fewer bytes loses the value */
	size_t visits;
};

/* Where the loaded value is on one path, or a later link of the same chain. */
struct holders {
	uint64_t places;	    /* BIT() of each register, and of IN_SLOT */
	struct memory_operand slot; /* in the frame, where unoptimised code keeps it */
	uint8_t links;
};

static bool is_move(const struct effect *effect)
{
	return effect->kind == EFFECT_COPY || effect->kind == EFFECT_EXTEND;
}

static bool is_slot(const struct search *s, const struct memory_operand *place)
{
	return place->form == ADDRESS_PLAIN && !is_register(place->index) &&
	       (place->base == s->graph->arch->stack_pointer ||
		place->base == s->graph->arch->frame_pointer);
}

/* The same load as the first, but from a register that holds the value: an unrolled loop. */
static bool is_next_link(const struct search *s, const struct holders *held,
			 const struct memory_operand *place)
{
	const struct memory_operand *first = &s->first;

	if (place->form != ADDRESS_PLAIN || place->displacement != first->displacement ||
	    place->size != first->size || place->scale != first->scale)
		return false;
	return first->base == s->reg
		       ? held->places & BIT(place->base) && place->index == first->index
		       : held->places & BIT(place->index) && place->base == first->base;
}

static bool is_held_slot(const struct holders *held, const struct memory_operand *place)
{
	return held->places & BIT(IN_SLOT) && place->base == held->slot.base &&
	       !is_register(place->index) && place->displacement == held->slot.displacement;
}

static bool passes_on(const struct search *s, struct holders *held, const struct effects *effects,
		      const struct effect *effect)
{
	if (effect->width < s->width)
		return false;
	if (effect->kind == EFFECT_CHOICE && is_register(effect->a) && is_register(effect->b))
		return held->places & (BIT(effect->a) | BIT(effect->b));
	if (!is_move(effect) || !is_memory(effect->a))
		return is_move(effect) && is_register(effect->a) && held->places & BIT(effect->a);
	const struct memory_operand *from = &effects->accesses[effect->a - OPERAND_MEMORY].place;
	bool is_link = is_next_link(s, held, from);

	held->links += is_link;
	return is_link || is_held_slot(held, from);
}

static void run(const struct search *s, const struct instruction *at, struct holders *held)
{
	struct effects effects;
	uint64_t lost = at->written, gained = 0;

	arch_lift(s->graph->arch, at, &effects);
	if (at->flow == FLOW_CALL)
		lost = s->graph->arch->convention->caller_saved;
	each_effect(effect, &effects) {
		bool gets_it = passes_on(s, held, &effects, effect);

		if (!is_memory(effect->to)) {
			gained |= gets_it && is_register(effect->to) ? BIT(effect->to) : 0;
			continue;
		}
		const struct memory_operand *to =
			&effects.accesses[effect->to - OPERAND_MEMORY].place;

		if (gets_it && is_slot(s, to)) {
			held->slot = *to;
			gained |= BIT(IN_SLOT);
		} else if (is_held_slot(held, to)) {
			lost |= BIT(IN_SLOT);
		}
	}
	if (lost & BIT(held->slot.base))
		lost |= BIT(IN_SLOT);
	held->places = (held->places & ~lost) | gained;
}

static bool comes_round(struct search *s, uint32_t index, struct holders held, size_t length)
{
	for (; index < s->graph->instructions.count && held.places && length < LONGEST_TRIP &&
	       s->visits < MOST_VISITS;
	     length++, s->visits++) {
		if (index == s->start)
			return held.places & BIT(s->reg);
		struct instruction at = flow_graph_instruction(s->graph, index);

		run(s, &at, &held);
		if (held.links >= LINKS_THAT_PROVE)
			return true;
		uint32_t next = instruction_falls_through(&at)
					? flow_graph_find(s->graph, instruction_end(&at))
					: NO_ID;
		uint32_t target = at.flow == FLOW_BRANCH || at.flow == FLOW_JUMP
					  ? flow_graph_find(s->graph, at.immediate)
					  : NO_ID;

		/* Backwards first, which is more likely to close the loop. */
		if (comes_round(s, MIN(next, target), held, length + 1))
			return true;
		index = MAX(next, target);
	}
	return false;
}

bool chase_is_link(const struct flow_graph *graph, uint32_t index, uint8_t reg)
{
	struct instruction load = flow_graph_instruction(graph, index);
	struct search search = { graph, index, load.memory, reg, load.memory.size, 0 };
	struct holders held = { .places = BIT(reg), .slot.base = OPERAND_NONE };
	struct effects effects;

	arch_lift(graph->arch, &load, &effects);
	const struct effect *effect = effects_setting(&effects, reg);

	return effect && is_move(effect) && is_memory(effect->a) &&
	       effect->width >= sizeof(uint32_t) && comes_round(&search, index + 1, held, 0);
}
