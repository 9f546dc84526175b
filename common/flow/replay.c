#include "common/flow/replay.h"

enum {
	LONGEST_RUN = 12, /* instructions */
	MOST_STEPS = 12,
	WORD = 8,
	LARGEST_KERNEL_CONSTANT = 1 << 24, /* a larger one may be an address, which KASLR moves */
	FAILED = UINT8_MAX,
};

/*
 * Each step is an effect whose `a` and `b` are the numbers of earlier steps, and the last gives
 * the answer. EFFECT_OTHER stands for a sampled register, `to`, plus `immediate`.
 */
struct replay {
	size_t count;
	struct effect steps[MOST_STEPS];
};

struct planning {
	struct effects run[LONGEST_RUN];
	size_t length;
	bool in_kernel;
	struct replay replay;
};

static uint8_t add_step(struct planning *p, struct effect step)
{
	if (step.a == FAILED || step.b == FAILED || p->replay.count == MOST_STEPS)
		return FAILED;
	p->replay.steps[p->replay.count] = step;
	return p->replay.count++;
}

static uint8_t add_sampled(struct planning *p, uint8_t reg, int64_t addend)
{
	if (p->in_kernel && MIN((uint64_t)addend, -(uint64_t)addend) > LARGEST_KERNEL_CONSTANT)
		return FAILED;
	return add_step(p, (struct effect){ .immediate = addend, .to = reg, .width = WORD });
}

static uint8_t add_sum(struct planning *p, uint8_t a, int32_t factor, uint8_t b, uint8_t width)
{
	return add_step(p,
			(struct effect){ 0, factor, EFFECT_SUM, width, OPERAND_NONE, a, .b = b });
}

/* The first instruction from `at` on that changes `reg`, or the length of the run. */
static size_t next_change(const struct planning *p, size_t at, uint8_t reg)
{
	while (at < p->length && !effects_change(&p->run[at], reg))
		at++;
	return at;
}

/* Whether the effect is "to = reg + *addend", in all 64 bits. */
static bool adds_constant(const struct effects *effects, const struct effect *effect, uint8_t reg,
			  int64_t *addend)
{
	const struct memory_operand *place = &effects->accesses->place;

	if (effect->width != WORD || !is_register(effect->to))
		return false;
	if (effect->kind == EFFECT_ADDRESS) {
		*addend = place->displacement;
		return place->form == ADDRESS_PLAIN && place->base == reg &&
		       !is_register(place->index);
	}
	*addend = effect->kind == EFFECT_SUM ? (uint64_t)effect->immediate * effect->factor : 0;
	return effect->a == reg && (effect->kind == EFFECT_COPY ||
				    (effect->kind == EFFECT_SUM && effect->b == OPERAND_IMMEDIATE));
}

/* From a register that was sampled with what `reg` holds before `at`, give or take a constant. */
static uint8_t find_survivor(struct planning *p, size_t at, uint8_t reg, uint64_t correction)
{
	size_t end = next_change(p, at, reg);
	int64_t addend;

	if (end == p->length)
		return add_sampled(p, reg, correction);
	for (; at <= end; at++)
		each_effect(effect, &p->run[at]) {
			uint8_t step =
				adds_constant(&p->run[at], effect, reg, &addend)
					? find_survivor(p, at + 1, effect->to, correction - addend)
					: FAILED;

			if (step != FAILED)
				return step;
		}
	return FAILED;
}

static uint8_t find_value(struct planning *p, size_t at, uint8_t operand, int64_t immediate);

static uint8_t find_extended(struct planning *p, size_t at, uint8_t operand, int64_t immediate,
			     int bytes)
{
	uint8_t value = find_value(p, at, operand, immediate);

	if (!bytes)
		return value;
	return add_step(
		p, (struct effect){
			   .kind = EFFECT_EXTEND, .factor = bytes, .width = WORD, .a = value });
}

static uint8_t redo_product_sum(struct planning *p, size_t at, const struct effect *effect)
{
	struct effect product = { .kind = EFFECT_PRODUCT, .width = WORD };

	product.a = find_extended(p, at, effect->a, 0, effect->b_extension);
	product.b = find_extended(p, at, effect->b, 0, effect->b_extension);
	uint8_t step = add_step(p, product);

	return add_sum(p, find_value(p, at, effect->addend, 0), effect->factor, step,
		       effect->width);
}

static uint8_t redo_address(struct planning *p, size_t at, uint8_t width)
{
	const struct memory_operand *place = &p->run[at].accesses->place;

	if (place->form != ADDRESS_PLAIN)
		return FAILED;
	uint8_t base = find_value(p, at, place->base, 0);
	uint8_t sum = add_sum(p, base, place->scale, find_value(p, at, place->index, 0), WORD);

	return add_sum(p, sum, 1, add_sampled(p, OPERAND_NONE, place->displacement), width);
}

/* Does again what instruction `at` did to `reg`. A narrower result would keep the bits above it. */
static uint8_t redo(struct planning *p, size_t at, uint8_t reg)
{
	const struct effect *effect = effects_setting(&p->run[at], reg);

	if (!effect || (effect->width != WORD && effect->width != WORD / 2))
		return FAILED;
	struct effect step = *effect;

	switch (effect->kind) {
	case EFFECT_ADDRESS:
		return redo_address(p, at, effect->width);
	case EFFECT_PRODUCT_SUM:
		return redo_product_sum(p, at, effect);
	case EFFECT_EXTEND:
	case EFFECT_SHIFT_RIGHT:
		if (!effect->factor)
			return FAILED;
		/* fallthrough */
	case EFFECT_COPY:
	case EFFECT_SUM:
	case EFFECT_MASK:
	case EFFECT_PRODUCT:
		step.a = find_value(p, at, effect->a, effect->immediate);
		step.b = find_extended(p, at, effect->b, effect->immediate, effect->b_extension);
		return add_step(p, step);
	default:
		return FAILED;
	}
}

/* The step that gives `operand` as it was before instruction `at`. */
static uint8_t find_value(struct planning *p, size_t at, uint8_t operand, int64_t immediate)
{
	if (operand == OPERAND_NONE || operand == OPERAND_IMMEDIATE)
		return add_sampled(p, OPERAND_NONE, operand == OPERAND_NONE ? 0 : immediate);
	if (!is_register(operand) || p->replay.count == MOST_STEPS)
		return FAILED;
	while (at && !effects_change(&p->run[at - 1], operand))
		at--;
	uint8_t step = find_survivor(p, at, operand, 0);

	return step == FAILED && at ? redo(p, at - 1, operand) : step;
}

const struct replay *replay_plan(const struct flow_graph *graph, uint32_t index, uint8_t reg,
				 struct arena *arena)
{
	struct instruction run[LONGEST_RUN];
	struct planning p = { .length = flow_graph_straight_run(graph, index, LONGEST_RUN, run) };

	p.in_kernel = p.length && is_kernel_address(run->address);
	for (size_t i = 0; i < p.length; i++)
		arch_lift(graph->arch, &run[i], &p.run[i]);
	if (!p.length || find_value(&p, p.length - 1, reg, 0) == FAILED)
		return NULL;
	return arena_copy(arena, &p.replay,
			  offsetof(struct replay, steps) + p.replay.count * sizeof(struct effect));
}

static uint64_t shifted_right(const struct effect *step, uint64_t value, unsigned shift)
{
	value = extended(value, step->factor * step->width);
	return step->factor < 0 ? (uint64_t)((int64_t)value >> shift) : value >> shift;
}

static uint64_t result_of(const struct effect *step, uint64_t a, uint64_t b)
{
	switch (step->kind) {
	case EFFECT_SUM:
		return a + b * step->factor;
	case EFFECT_MASK:
		return a & b;
	case EFFECT_PRODUCT:
		return a * b;
	case EFFECT_EXTEND:
		return extended(a, step->factor);
	case EFFECT_SHIFT_RIGHT:
		return shifted_right(step, a, b % (8 * step->width));
	default:
		return a;
	}
}

bool replay_run(const struct replay *replay, const struct registers *registers, uint64_t *ret)
{
	uint64_t values[MOST_STEPS];

	for (size_t i = 0; i < replay->count; i++) {
		const struct effect *step = &replay->steps[i];

		if (step->kind != EFFECT_OTHER)
			*ret = result_of(step, values[step->a], values[step->b]);
		else if (!is_register(step->to))
			*ret = step->immediate;
		else if (registers->known & BIT(step->to))
			*ret = registers->values[step->to] + step->immediate;
		else
			return false;
		values[i] = *ret = step->width == WORD ? *ret : (uint32_t)*ret;
	}
	return true;
}
