/* The argument of prec --filter: for samples, and for a tracepoint's fields. */
#include <pwd.h>

#include "record/filter/expression.h"
#include "tests/fuzz/fuzz.h"

/* The real one may ask a directory server. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's is reserved */
struct passwd *getpwnam(const char *name)
{
	static struct passwd root;

	return strcmp(name, "root") ? NULL : &root;
}

static void require_forward_jumps(const struct filter_program *program)
{
	for (uint32_t i = 0; i < program->count; i++) {
		const uint16_t exits[] = { program->tests[i].if_true, program->tests[i].if_false };

		for (size_t side = 0; side < ARRAY_SIZE(exits); side++)
			REQUIRE(exits[side] == FILTER_KEEP || exits[side] == FILTER_DROP ||
				(exits[side] > i && exits[side] < program->count));
	}
}

static void require_opposites(const struct filter_program *one, const struct filter_program *other)
{
	for (uint64_t value = 0; value < 3; value++) {
		struct filter_facts facts = { .comm = { 'a' + value } };

		for (int term = 0; term < NUMERIC_TERMS; term++)
			facts.numbers[term] = (value + term) % 3;
		REQUIRE(filter_program_keeps(one, &facts) != filter_program_keeps(other, &facts));
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_FREE char *text = fuzz_text(data, size);
	AUTO_FREE char *negated = must_format("!(%s)", text);
	char *names[] = { "prev_comm", "next_pid" };
	struct filter_program program = { 0 }, opposite = { 0 };

	error_discard(expression_check_fields(
		text, &(string_vector){ .at = names, .count = ARRAY_SIZE(names) }));
	if (error_discard(expression_add(text, &program)))
		return 0;
	require_forward_jumps(&program);
	if (!error_discard(expression_add(negated, &opposite)))
		require_opposites(&program, &opposite);
	/* As when the option is given twice. */
	if (!error_discard(expression_add(text, &program)))
		require_forward_jumps(&program);
	return 0;
}
