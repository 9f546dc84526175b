#include "common/arch/arch.h"
#include "common/resolver/stack_ends.h"
#include "tests/support/unit.h"

enum {
	SP = 0x7000,
	TID = 5,
	RETURN_ADDRESS = 0x401234,
};

static size_t needed_with(struct stack_end end, enum stream_routing routing)
{
	static struct stack_ends ends;
	struct stream stream = { .attr.sample_regs_user = arch_of_host()->perf.for_addresses,
				 .routing = routing };
	uint64_t stack[] = { 1, 2, RETURN_ADDRESS, 4, 5 }, registers[64];

	for (size_t i = 0; i < ARRAY_SIZE(registers); i++)
		registers[i] = SP;
	stack_ends_set(&ends, TID, end);
	return stack_ends_bytes_needed(
		&ends, &(struct raw_sample){ .stream = &stream,
					     .tid = TID,
					     .user_registers = registers,
					     .user_stack = cursor_over(stack, sizeof(stack)) });
}

TEST(a_copy_is_cut_only_at_an_end_that_it_bears_out)
{
	static const struct stack_end wrong[] = {
		{ 0, 0 },
		{ SP + 24, RETURN_ADDRESS + 1 },
		{ SP + 16, RETURN_ADDRESS },
		{ SP + 48, RETURN_ADDRESS },
		{ SP - 8, RETURN_ADDRESS },
		{ SP, RETURN_ADDRESS },
	};
	struct stack_end right = { SP + 24, RETURN_ADDRESS };

	assert_int_equal(needed_with(right, ROUTE_WAITS), 24);
	assert_int_equal(needed_with(right, ROUTE_TO_EVENT), 40);
	for (size_t i = 0; i < ARRAY_SIZE(wrong); i++)
		assert_int_equal(needed_with(wrong[i], ROUTE_WAITS), 40);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_copy_is_cut_only_at_an_end_that_it_bears_out),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
