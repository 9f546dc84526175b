#include "tests/support/toy_arm64.h"

enum {
	OP_OTHER,
	OP_SINGLE, /* of `target`; `immediate` is added to the base register */
	OP_PAIR,   /* the same, of `source` too */
	OP_ADD,	   /* target = source + memory.scale * memory.index */
	OP_CBZ,	   /* of `source` */
};

static uint8_t register_at(uint32_t word, int low)
{
	return word >> low & 31;
}

static int64_t signed_field(uint32_t word, int low, int size)
{
	return (int32_t)(word << (32 - low - size)) >> (32 - size);
}

static void decode_transfer(uint32_t word, int64_t offset, int64_t step, struct instruction *ret)
{
	ret->access = word & BIT(22) ? ACCESS_LOAD : ACCESS_STORE;
	ret->memory = (struct memory_operand){ offset, 8, register_at(word, 5), OPERAND_NONE,
					       .scale = 1 };
	ret->store_base = ret->memory.base;
	ret->target = register_at(word, 0);
	ret->source = ret->operation == OP_PAIR ? register_at(word, 10) : ret->target;
	ret->immediate = step;
	ret->written = (step ? BIT(ret->memory.base) : 0) |
		       (ret->access == ACCESS_LOAD ? BIT(ret->target) | BIT(ret->source) : 0);
}

static bool decode(const void *code, size_t size, uint64_t address, struct instruction *ret)
{
	struct cursor in = cursor_over(code, size);
	uint32_t word = cursor_u32(&in);

	*ret = instruction_blank(address, sizeof(word));
	if ((word & 0xfe000000) == 0xa8000000) {
		int64_t offset = 8 * signed_field(word, 15, 7);

		ret->operation = OP_PAIR;
		decode_transfer(word, word & BIT(24) ? offset : 0, word & BIT(23) ? offset : 0,
				ret);
	} else if ((word & 0xffc00000) == 0xf9400000) {
		ret->operation = OP_SINGLE;
		decode_transfer(word, (word >> 10 & 0xfff) << 3, 0, ret);
	} else if ((word & 0xffe00c00) == 0xf8400400) {
		ret->operation = OP_SINGLE;
		decode_transfer(word, 0, signed_field(word, 12, 9), ret);
	} else if ((word & 0xffe0e000) == 0x8b000000) {
		ret->operation = OP_ADD;
		ret->target = register_at(word, 0);
		ret->source = register_at(word, 5);
		ret->memory.index = register_at(word, 16);
		ret->memory.scale = BIT(word >> 10 & 7);
		ret->written = BIT(ret->target);
	} else if (word >> 24 == 0xb4) {
		ret->operation = OP_CBZ;
		ret->flow = FLOW_BRANCH;
		ret->target = OPERAND_IMMEDIATE;
		ret->source = register_at(word, 0);
		ret->immediate = address + 4 * signed_field(word, 5, 19);
	} else {
		ret->flow = FLOW_RETURN;
		return word == 0xd65f03c0;
	}
	return true;
}

static void lift_transfer(const struct instruction *at, uint8_t reg, struct effects *effects)
{
	uint8_t number = effects->access_count++, memory = OPERAND_MEMORY + number;
	bool loads = at->access == ACCESS_LOAD;

	effects->accesses[number] = (struct memory_access){ at->memory, .kinds = at->access };
	effects->accesses[number].place.displacement += (int64_t)number * at->memory.size;
	effects_add(effects, (struct effect){ .kind = EFFECT_COPY,
					      .width = 8,
					      .to = loads ? reg : memory,
					      .a = loads ? memory : reg,
					      .b = OPERAND_NONE });
}

static void lift(const struct instruction *at, struct effects *effects)
{
	uint8_t base = at->memory.base;

	if (at->access)
		lift_transfer(at, at->target, effects);
	if (at->operation == OP_PAIR)
		lift_transfer(at, at->source, effects);
	if (at->access && at->immediate)
		effects_add(effects, (struct effect){ at->immediate, 1, EFFECT_SUM, 8, base, base,
						      OPERAND_IMMEDIATE });
	if (at->operation == OP_ADD)
		effects_add(effects, (struct effect){ 0, at->memory.scale, EFFECT_SUM, 8,
						      at->target, at->source, at->memory.index });
	if (at->operation == OP_CBZ)
		effects_add(effects, (struct effect){ 0, 1, EFFECT_TEST, 8, OPERAND_NONE,
						      at->source, at->source });
}

/* The words are the masks of the registers that must be zero, and of those that must not. */
static struct evidence gather_evidence(const struct instruction *path, size_t length, bool jumped)
{
	struct evidence evidence = { 0 };

	for (size_t i = 0; i < length; i++) {
		if (path[i].operation == OP_CBZ)
			evidence.words[!(jumped && i == length - 1)] |= BIT(path[i].source);
		evidence.words[0] &= ~path[i].written;
		evidence.words[1] &= ~path[i].written;
	}
	return evidence;
}

static bool evidence_holds(const struct evidence *evidence, const struct registers *registers)
{
	for (int reg = 0; reg < MOST_REGISTERS; reg++)
		if (registers->known & evidence->words[!registers->values[reg]] & BIT(reg))
			return false;
	return true;
}

static const struct convention aapcs = {
	.arguments = { 8, { 0, 1, 2, 3, 4, 5, 6, 7 } },
	.caller_saved = (BIT(19) - 1) | BIT(ARM64_LR),
};

const struct arch toy_arm64 = {
	.name = "toy",
	.register_count = 32,
	.convention = &aapcs,
	.stack_pointer = ARM64_SP,
	.frame_pointer = ARM64_FP,
	.return_column = ARM64_LR,
	.preserved = { 11, { 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, ARM64_FP } },
	.decode = decode,
	.lift = lift,
	.gather_evidence = gather_evidence,
	.evidence_holds = evidence_holds,
};
