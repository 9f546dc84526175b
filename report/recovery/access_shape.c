#include "report/recovery/access_shape.h"

#include "report/recovery/analysis.h"

enum {
	LOOK_AHEAD = 4
};

static bool is_integer_arithmetic(const struct effect *effect)
{
	return effect->kind >= FIRST_INTEGER_EFFECT;
}

static bool addresses_with(const struct effects *effects, uint8_t reg)
{
	for (size_t i = 0; i < effects->access_count; i++)
		if (effects->accesses[i].place.base == reg ||
		    effects->accesses[i].place.index == reg)
			return true;
	return false;
}

/* The first effect that reads or sets `operand`, or NULL. */
static const struct effect *effect_on(const struct effects *effects, uint8_t operand)
{
	each_effect(effect, effects)
		if (effect->to == operand || effect_reads(effect, operand))
			return effect;
	return NULL;
}

/* Whether instruction `next` is shortly after `first`, and only ever runs after the one before. */
static bool follows_closely(const struct flow_graph *graph, uint32_t first, uint32_t next)
{
	return next < graph->instructions.count && next - first <= LOOK_AHEAD &&
	       graph->entries[next] == ENTERED_FROM_ABOVE;
}

static bool used_as_integer(const struct analysis *analysis, uint32_t load, uint8_t reg)
{
	for (uint32_t i = load + 1; follows_closely(analysis->graph, load, i); i++) {
		const struct effects *next = &analysis->effects[i];
		const struct effect *use = effect_on(next, reg);

		if (addresses_with(next, reg))
			return true;
		if (use)
			return is_integer_arithmetic(use) && effect_reads(use, reg);
		if (next->clobbered & BIT(reg) ||
		    analysis->graph->instructions.at[i].flow != FLOW_NEXT)
			break;
	}
	return false;
}

static bool made_as_integer(const struct analysis *analysis, uint32_t store, uint8_t reg)
{
	const struct flow_graph *graph = analysis->graph;

	for (uint32_t i = store; store - i < LOOK_AHEAD && graph->entries[i] == ENTERED_FROM_ABOVE;
	     i--) {
		const struct effect *maker = effects_setting(&analysis->effects[i - 1], reg);

		if (maker)
			return is_integer_arithmetic(maker);
		if (analysis->effects[i - 1].clobbered & BIT(reg) ||
		    graph->instructions.at[i - 1].flow == FLOW_CALL)
			break;
	}
	return false;
}

static bool is_integer(const struct analysis *analysis, uint32_t index, const struct effect *effect,
		       enum access kinds)
{
	if (effect->kind != EFFECT_COPY)
		return is_integer_arithmetic(effect);
	if (is_register(effect->to))
		return used_as_integer(analysis, index, effect->to);
	return kinds == ACCESS_STORE && is_register(effect->a) &&
	       made_as_integer(analysis, index, effect->a);
}

/* For a load that is shifted and masked in place, and so can't be on its way back to memory. */
static uint64_t bits_kept_after_load(const struct analysis *analysis, uint32_t load, uint8_t reg)
{
	unsigned shift = 0;

	for (uint32_t i = load + 1; follows_closely(analysis->graph, load, i); i++) {
		const struct effect *use = effect_on(&analysis->effects[i], reg);

		if (analysis->graph->instructions.at[i].flow != FLOW_NEXT ||
		    addresses_with(&analysis->effects[i], reg))
			break;
		if (!use)
			continue;
		if (use->to != reg || use->a != reg || use->b != OPERAND_IMMEDIATE)
			break;
		if (use->kind == EFFECT_SHIFT_RIGHT && shift + use->immediate < 64) {
			shift += use->immediate;
			continue;
		}
		/* A mask of low bits extracts a field; any other may be clearing one. */
		if (use->kind == EFFECT_MASK && use->immediate > 0 &&
		    !(use->immediate & (use->immediate + 1)) && shift)
			return (uint64_t)use->immediate << shift;
		break;
	}
	return shift ? UINT64_MAX << shift : 0;
}

static uint64_t bits_of(const struct analysis *analysis, uint32_t index,
			const struct effect *effect)
{
	if (is_memory(effect->a) && effect->b == OPERAND_IMMEDIATE) {
		if (effect->kind == EFFECT_SET_BITS || effect->kind == EFFECT_TEST)
			return effect->immediate;
		return effect->kind == EFFECT_MASK ? ~effect->immediate : 0;
	}
	if ((effect->kind == EFFECT_COPY || effect->kind == EFFECT_EXTEND) &&
	    is_register(effect->to))
		return bits_kept_after_load(analysis, index, effect->to);
	return 0;
}

struct access_shape access_shape_of(const struct analysis *analysis, uint32_t index,
				    uint32_t number)
{
	const struct memory_access *access = &analysis->effects[index].accesses[number];
	const struct effect *effect = effect_on(&analysis->effects[index], OPERAND_MEMORY + number);
	struct access_shape shape = { .bits = effect ? bits_of(analysis, index, effect) : 0,
				      .size = MAX(access->place.size, 1),
				      .value_class = CLASS_ANY,
				      .only_loads = access->kinds == ACCESS_LOAD };

	if (effect && is_integer(analysis, index, effect, access->kinds))
		shape.value_class = CLASS_INTEGER;
	else if (access->is_floating && access->place.size <= 10)
		shape.value_class = CLASS_FLOAT;
	return shape;
}
