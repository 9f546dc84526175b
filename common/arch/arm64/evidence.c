/*
 * The traces that a path through the code must leave in the registers. perf_event_open(2) doesn't
 * sample the flags here, so a comparison is made again, if its operands have survived: after
 * "cmp x0, x1; b.lo out", x0 is below x1 at `out`.
 */
#include "common/arch/arm64/arm64.h"

enum {
	MOST_TRACES = 4
};

/* `condition` holds after "cmp left, right", or "tst left, #(1 << immediate)". */
struct trace {
	int32_t immediate;
	uint8_t left;
	uint8_t right; /* a register, OPERAND_NONE or OPERAND_IMMEDIATE */
	uint8_t condition : 4;
	bool tests_bit : 1;
	uint8_t width; /* 0 if there is no trace */
};

union traces {
	struct trace at[MOST_TRACES];
	struct evidence opaque;
};

_Static_assert(sizeof(union traces) == sizeof(struct evidence), "the traces fit");

/* `changed` is the registers that are written later on the path. */
static void add_trace(union traces *traces, struct trace trace, uint64_t changed)
{
	if (!is_register(trace.left) || changed & (BIT(trace.left) | BIT(trace.right)))
		return;
	for (size_t i = 0; i < MOST_TRACES; i++) {
		if (!traces->at[i].width) {
			traces->at[i] = trace;
			return;
		}
	}
}

/* For the test of a register with itself or with one bit; else it has no width. */
static struct trace trace_of_test(struct effect test, unsigned condition)
{
	bool tests_bit = test.b == OPERAND_IMMEDIATE && __builtin_popcountll(test.immediate) == 1;

	if (condition > IF_NOT_EQUAL || (!tests_bit && test.a != test.b))
		return (struct trace){ .left = OPERAND_NONE };
	return (struct trace){ tests_bit ? __builtin_ctzll(test.immediate) : 0,
			       test.a,
			       OPERAND_NONE,
			       condition,
			       tests_bit,
			       test.width };
}

/* For the instruction that set the flags, which then met `condition`. */
static struct trace trace_of_flags(const struct instruction *setter, struct effect effect,
				   unsigned condition)
{
	if (is_subtraction_with_flags(setter->encoding) && !effect_reads(&effect, effect.to))
		return (struct trace){ effect.immediate, effect.a, effect.b, condition,
				       .width = effect.width };
	if (effect.kind == EFFECT_TEST)
		return trace_of_test(effect, condition);
	/* The result alone tells whether it was zero or negative. */
	bool is_told = (condition & ~1) == IF_EQUAL || (condition & ~1) == IF_MINUS;

	return (struct trace){ 0, is_told ? effect.to : OPERAND_NONE, OPERAND_NONE, condition,
			       .width = effect.width };
}

static bool is_plain_move(struct effect effect)
{
	return effect.kind == EFFECT_COPY && effect.a <= OPERAND_IMMEDIATE &&
	       (effect.a != OPERAND_IMMEDIATE || effect.immediate == (int32_t)effect.immediate);
}

struct evidence arm64_gather_evidence(const struct instruction *path, size_t length, bool jumped)
{
	union traces traces = { 0 };
	uint64_t changed = 0;
	unsigned waiting = ALWAYS; /* a condition, for the flags' setter */
	struct effects effects;

	for (size_t i = length; i--;) {
		const struct instruction *at = &path[i];
		struct effect effect = first_effect(at, &effects);
		bool is_passed = !jumped || i != length - 1;

		/* Each odd condition is the opposite of the even one before it. */
		if (at->flow == FLOW_BRANCH && !is_conditional_branch(at->encoding))
			add_trace(&traces, trace_of_test(effect, bit(at->encoding, 24) ^ is_passed),
				  changed);
		else if (at->flow == FLOW_BRANCH && waiting == ALWAYS)
			waiting = field(at->encoding, 3, 0) ^ is_passed;
		else if (at->writes_flags && waiting != ALWAYS)
			add_trace(&traces, trace_of_flags(at, effect, waiting), changed);
		else if (is_plain_move(effect))
			add_trace(&traces,
				  (struct trace){ effect.immediate, effect.to, effect.a, IF_EQUAL,
						  .width = effect.width },
				  changed);
		waiting = at->writes_flags ? ALWAYS : waiting;
		changed |= at->written;
	}
	return traces.opaque;
}

/* After "cmp a, b", with both moved up to the top bit. */
static bool condition_holds(unsigned condition, uint64_t a, uint64_t b)
{
	int64_t difference;
	bool overflows = __builtin_sub_overflow((int64_t)a, (int64_t)b, &difference);
	const bool even_conditions[] = { a == b,
					 a >= b,
					 difference<0, overflows, a> b,
					 (int64_t)a >= (int64_t)b,
					 (int64_t)a > (int64_t)b,
					 true };

	return even_conditions[condition / 2] != (condition & 1);
}

bool arm64_evidence_holds(const struct evidence *evidence, const struct registers *registers)
{
	union traces traces = { .opaque = *evidence };
	uint64_t known = registers->known | BIT(OPERAND_NONE) | BIT(OPERAND_IMMEDIATE);

	for (const struct trace *it = traces.at; it < traces.at + MOST_TRACES && it->width; it++) {
		if ((BIT(it->left) | BIT(it->right)) & ~known)
			continue;
		uint64_t a = registers->values[it->left] &
			     (it->tests_bit ? BIT(it->immediate) : UINT64_MAX);
		uint64_t b = is_register(it->right) ? registers->values[it->right] : 0;
		unsigned unused = 64 - 8 * it->width;

		if (it->right == OPERAND_IMMEDIATE)
			b = (int64_t)it->immediate;
		if (!condition_holds(it->condition, a << unused, b << unused))
			return false;
	}
	return true;
}

bool arm64_find_equality_test(const struct instruction *run, size_t count,
			      struct equality_test *ret)
{
	const struct instruction *branch = &run[count - 1], *at = branch;

	if (matches(branch->encoding, 0xfe000000, 0xb4000000)) { /* cbz and cbnz, of a word */
		*ret = (struct equality_test){ count - 1, !bit(branch->encoding, 24), true };
		return true;
	}
	if (!is_conditional_branch(branch->encoding) ||
	    field(branch->encoding, 3, 0) > IF_NOT_EQUAL)
		return false;
	while (at > run && !at->writes_flags)
		at--;
	*ret = (struct equality_test){ at - run, field(branch->encoding, 3, 0) == IF_EQUAL,
				       matches(at->encoding, 0xff000000, 0xab000000) /* adds */ };
	return (is_subtraction_with_flags(at->encoding) || ret->is_with_zero) &&
	       data_width(at->encoding) == WORD;
}
