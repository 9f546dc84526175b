/*
 * The traces that a path through the code must leave in the flags and registers. A sample that
 * lacks them did not come that way: after "cmp %rsi, %rdi; je out", the zero flag is set at `out`,
 * and the two registers are equal.
 */
#include "common/arch/x86_64/x86_64.h"

enum {
	MOST_EQUALITIES = 3,
	LOWEST_KERNEL_ADDRESS = 1 << 24, /* physical */
};

/* Register `left` equals `right`, in the low `width` bytes. */
struct equality {
	int32_t immediate;
	uint8_t left;
	uint8_t right; /* a register or OPERAND_IMMEDIATE */
	uint8_t width;
	bool as_zero_flag_says; /* it holds if, and only if, the zero flag is set */
};

union traces {
	struct {
		uint32_t possible_flags; /* a bit for each of the 32 settings of five flags */
		uint32_t equality_count;
		struct equality equalities[MOST_EQUALITIES];
	};
	struct evidence opaque;
};

_Static_assert(sizeof(union traces) == sizeof(struct evidence), "the traces fit");

/* For each flag that branches test, the settings in which it is set. */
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

	if (!condition)
		return UINT32_MAX;
	uint32_t settings = even_conditions[(condition - CONDITION_KNOWN) / 2];

	return taken != (condition & 1) ? settings : ~settings;
}

/* `changed` is the registers that are written later on the path. */
static void add_equality(union traces *evidence, const struct instruction *instruction,
			 uint64_t changed, uint8_t right, int64_t immediate, bool as_zero_flag_says)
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
static void add_flag_evidence(union traces *evidence, const struct instruction *setter,
			      uint64_t changed)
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

struct evidence x86_gather_evidence(const struct instruction *path, size_t length, bool jumped)
{
	union traces evidence = { .possible_flags = UINT32_MAX };
	uint64_t changed = 0;
	bool flags_intact = true;

	for (size_t at = length; at--;) {
		const struct instruction *instruction = &path[at];

		if (flags_intact && instruction->flow == FLOW_BRANCH)
			evidence.possible_flags &= settings_for_branch(instruction->condition,
								       jumped && at == length - 1);
		if (flags_intact && instruction->writes_flags) {
			add_flag_evidence(&evidence, instruction, changed);
			flags_intact = false;
		}
		if (clears_register(instruction))
			add_equality(&evidence, instruction, changed, OPERAND_IMMEDIATE, 0, false);
		else if (instruction->operation == OP_MOVE)
			add_equality(&evidence, instruction, changed, instruction->source,
				     instruction->immediate, false);
		changed |= instruction->written;
	}
	return evidence.opaque;
}

static bool equality_holds(const struct equality *equality, const struct registers *registers)
{
	uint64_t known = registers->known | BIT(OPERAND_IMMEDIATE);

	if (!(known & BIT(equality->left)) || !(known & BIT(equality->right)) ||
	    !registers->flags_known)
		return true;
	uint64_t right = is_register(equality->right) ? registers->values[equality->right]
						      : (uint64_t)equality->immediate;
	bool equal = !((registers->values[equality->left] ^ right) << (64 - 8 * equality->width));

	return equal == (!equality->as_zero_flag_says || setting_of(registers->flags) & ZERO);
}

bool x86_evidence_holds(const struct evidence *evidence, const struct registers *registers)
{
	union traces traces = { .opaque = *evidence };

	if (registers->flags_known && !(traces.possible_flags & setting_of(registers->flags)))
		return false;
	for (uint32_t i = 0; i < traces.equality_count; i++)
		if (!equality_holds(&traces.equalities[i], registers))
			return false;
	return true;
}
