#include "common/arch/x86_64/evidence.h"

enum {
	LOOK_BACK = 8,
	LOWEST_KERNEL_ADDRESS = 1 << 24, /* physical */
};

/* For each flag, the settings in which it is set. */
#define CARRY UINT32_C(0xaaaaaaaa)
#define PARITY UINT32_C(0xcccccccc)
#define ZERO UINT32_C(0xf0f0f0f0)
#define SIGN UINT32_C(0xff00ff00)
#define OVERFLOW UINT32_C(0xffff0000)

static uint32_t setting_of(uint64_t flags)
{
	return BIT((flags & 1) | (flags >> 1 & 2) | (flags >> 4 & 12) | (flags >> 7 & 16));
}

static uint32_t settings_for_branch(uint8_t condition, bool taken)
{
	/* Each odd condition is the opposite of the even one before it. */
	static const uint32_t even_conditions[] = {
		OVERFLOW,
		CARRY,
		ZERO,
		CARRY | ZERO,
		SIGN,
		PARITY,
		SIGN ^ OVERFLOW,
		ZERO | (SIGN ^ OVERFLOW),
	};

	if (condition == CONDITION_UNKNOWN)
		return UINT32_MAX;
	return taken != (condition & 1) ? even_conditions[condition / 2]
					: ~even_conditions[condition / 2];
}

/* `changed` is the registers that are written later on the path. */
static void add_equality(struct evidence *evidence, const struct instruction *instruction,
			 uint32_t changed, uint8_t right, int64_t immediate, bool as_zero_flag_says)
{
	uint8_t left = instruction->target;

	if (evidence->equality_count == MOST_EQUALITIES || !is_register(left) ||
	    !(is_register(right) || right == OPERAND_IMMEDIATE) ||
	    changed & (BIT(left) | BIT(right)) ||
	    (instruction->width == 8 && immediate != (int32_t)immediate))
		return;
	/* KASLR changes the constants that are addresses. */
	if (is_kernel_address(instruction->address) && right == OPERAND_IMMEDIATE &&
	    labs((int32_t)immediate) >= LOWEST_KERNEL_ADDRESS)
		return;
	evidence->equalities[evidence->equality_count++] = (struct equality){
		immediate, left, right, instruction->width, as_zero_flag_says,
	};
}

static bool clears_register(const struct instruction *instruction)
{
	return instruction->operation == OP_XOR && is_register(instruction->target) &&
	       instruction->target == instruction->source;
}

/* For the instruction that set the flags as they were sampled. */
static void add_flag_evidence(struct evidence *evidence, const struct instruction *setter,
			      uint32_t changed)
{
	enum operation operation = setter->operation;
	bool logical = operation == OP_AND || operation == OP_OR || operation == OP_XOR;

	if (logical || operation == OP_TEST)
		evidence->possible_flags &= ~(CARRY | OVERFLOW);
	if (clears_register(setter))
		evidence->possible_flags &= ZERO & PARITY & ~SIGN;
	else if (operation == OP_COMPARE)
		add_equality(evidence, setter, changed, setter->source, setter->immediate, true);
	else if (logical || operation == OP_ADD || operation == OP_SUBTRACT ||
		 (operation == OP_TEST && setter->source == setter->target))
		add_equality(evidence, setter, changed, OPERAND_IMMEDIATE, 0, true);
}

struct evidence evidence_gather(const struct flow_graph *graph, uint32_t from, bool jumped)
{
	struct evidence evidence = { .possible_flags = UINT32_MAX };
	uint32_t changed = 0;
	bool flags_intact = true;

	for (uint32_t at = from; from - at < LOOK_BACK; at--) {
		const struct instruction *instruction = &graph->instructions.at[at];

		if (instruction->flow == FLOW_CALL || instruction->flags & INSTRUCTION_PATCHED)
			break;
		if (flags_intact && instruction->flow == FLOW_BRANCH)
			evidence.possible_flags &=
				settings_for_branch(instruction->condition, jumped && at == from);
		if (flags_intact && instruction->flags & INSTRUCTION_WRITES_FLAGS) {
			add_flag_evidence(&evidence, instruction, changed);
			flags_intact = false;
		}
		if (clears_register(instruction))
			add_equality(&evidence, instruction, changed, OPERAND_IMMEDIATE, 0, false);
		else if (instruction->operation == OP_MOVE)
			add_equality(&evidence, instruction, changed, instruction->source,
				     instruction->immediate, false);
		changed |= instruction->written;
		if (graph->entries[at] != ENTERED_FROM_ABOVE)
			break;
	}
	return evidence;
}

static bool equality_holds(const struct equality *equality, const struct registers *registers)
{
	uint32_t known = registers->known | BIT(OPERAND_IMMEDIATE);

	if (!(known & BIT(equality->left)) || !(known & BIT(equality->right)) ||
	    !registers->flags_known)
		return true;
	uint64_t right = is_register(equality->right) ? registers->values[equality->right]
						      : (uint64_t)equality->immediate;
	bool equal = !((registers->values[equality->left] ^ right) << (64 - 8 * equality->width));

	return equal == (!equality->as_zero_flag_says || setting_of(registers->flags) & ZERO);
}

bool evidence_holds(const struct evidence *evidence, const struct registers *registers)
{
	if (registers->flags_known && !(evidence->possible_flags & setting_of(registers->flags)))
		return false;
	for (uint32_t i = 0; i < evidence->equality_count; i++)
		if (!equality_holds(&evidence->equalities[i], registers))
			return false;
	return true;
}
