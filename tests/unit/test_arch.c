/* The analyses work through struct arch alone: here on arm64 code. */
#include <dwarf.h>

#include "common/flow/step_back.h"
#include "common/unwind/unwind.h"
#include "tests/support/fake_program.h"
#include "tests/support/tiny_elf.h"
#include "tests/support/unit.h"

#define RET 0xd65f03c0

enum {
	ARM64_FP = 29,
	ARM64_LR,
	ARM64_SP,
};

/* x0 points to a struct node, and x1 to `second`. */
static struct fake_program *analyse(const uint32_t *code, size_t size, enum fake_type second)
{
	return fake_program_create(&(struct fake_function){ (const char *)code, size, .rdi = NODE,
							    .rsi = second,
							    .arch = arch_named("aarch64") });
}

static void assert_answer(const struct fake_program *program, uint32_t index, uint32_t number,
			  const char *type, int64_t offset)
{
	struct recovered_access found =
		recovery_access(fake_program_analysis(program), index, number);

	assert_int_equal(found.outcome, RECOVERY_TYPED);
	assert_string_equal(found.reading.spot.type->name, type);
	assert_int_equal(found.reading.spot.offset, offset);
}

TEST(each_half_of_a_pair_has_its_own_answer)
{
	static const uint32_t code[] = {
		0xa9408400, /* ldp x0, x1, [x0, #8] */
		0xf9400c22, /* ldr x2, [x1, #24] */
		RET,
	};
	AUTO(fake_program_destroy_at)
	struct fake_program *program = analyse(code, sizeof(code), LIST);

	assert_answer(program, 0, 0, "struct node", 8);
	assert_answer(program, 0, 1, "struct node", 16);
	assert_answer(program, 1, 0, "struct node", 24);
}

TEST(post_indexing_steps_through_an_array)
{
	static const uint32_t code[] = {
		0xf8420401, /* 1: ldr x1, [x0], #32 */
		0xb4ffffe1, /* cbz x1, 1b */
		0xf9400402, /* ldr x2, [x0, #8] */
		RET,
	};
	AUTO(fake_program_destroy_at)
	struct fake_program *program = analyse(code, sizeof(code), NO_TYPE);

	assert_answer(program, 0, 0, "struct node", 0);
	assert_answer(program, 2, 0, "struct node", 8);
}

TEST(a_sum_may_go_to_a_third_register)
{
	static const uint32_t code[] = {
		0x8b011402, /* add x2, x0, x1, lsl #5 */
		0xf9400c43, /* ldr x3, [x2, #24] */
		0xf9400803, /* ldr x3, [x0, #16] */
		RET,
	};
	AUTO(fake_program_destroy_at)
	struct fake_program *program = analyse(code, sizeof(code), NO_TYPE);

	assert_answer(program, 1, 0, "struct node", 24);
	assert_answer(program, 2, 0, "struct node", 16);
}

TEST(a_spilled_pair_keeps_both_types)
{
	static const uint32_t code[] = {
		0xa9bf07e0, /* stp x0, x1, [sp, #-16]! */
		0xa8c113e3, /* ldp x3, x4, [sp], #16 */
		0xf9400485, /* ldr x5, [x4, #8] */
		0xf9400465, /* ldr x5, [x3, #8] */
		RET,
	};
	AUTO(fake_program_destroy_at)
	struct fake_program *program = analyse(code, sizeof(code), LIST);

	assert_answer(program, 2, 0, "struct list", 8);
	assert_answer(program, 3, 0, "struct node", 8);
}

TEST(the_register_of_a_cbz_tells_which_way_a_tick_came)
{
	static const uint32_t code[] = {
		0xb4000040, /* cbz x0, 1f */
		0xf9400441, /* ldr x1, [x2, #8] */
		RET,	    /* 1: */
	};
	AUTO(fake_program_destroy_at)
	struct fake_program *program = analyse(code, sizeof(code), NO_TYPE);
	AUTO(arena_free) struct arena plans = { 0 };
	const struct step_back_plan *plan = step_back_plan(
		recovery_graph(fake_program_analysis(program)), TINY_CODE + 8, &plans);
	struct registers registers = { .values = { [2] = 0x5000 } };

	assert_int_equal(step_back(plan, SKID_INTERRUPT, &registers).blame, BLAME_AMBIGUOUS);
	registers.known = UINT32_MAX;
	assert_int_equal(step_back(plan, SKID_INTERRUPT, &registers).instruction->address,
			 TINY_CODE);
	registers.values[0] = 1;
	struct verdict verdict = step_back(plan, SKID_INTERRUPT, &registers);

	assert_int_equal(verdict_address(verdict, ACCESS_LOAD, &registers, 0), 0x5008);
}

/* In a function that starts with "stp x29, x30, [sp, #-16]!". */
static struct registers caller_at(uint64_t offset)
{
	static const uint8_t on_entry[] = { DW_CFA_def_cfa, ARM64_SP, 0 };
	static const uint8_t prologue[] = { DW_CFA_advance_loc | 1,
					    DW_CFA_def_cfa_offset,
					    16,
					    DW_CFA_offset | ARM64_FP,
					    2,
					    DW_CFA_offset | ARM64_LR,
					    1 };
	static const uint64_t stack[] = { 0x7777, 0x2222 };
	struct frame_entry entry = {
		.instructions = cursor_over(prologue, sizeof(prologue)),
		.common = { .code_alignment = 4,
			    .data_alignment = -8,
			    .return_column = ARM64_LR,
			    .instructions = cursor_over(on_entry, sizeof(on_entry)) },
	};
	struct frame_rule rule = frame_rule_from_entry(arch_named("aarch64"), &entry, offset);
	struct unwinding state = {
		.arch = arch_named("aarch64"),
		.registers = { .values = { [ARM64_LR] = 0x1111, [ARM64_SP] = 0x8000 },
			       .known = UINT32_MAX },
		.stack_start = 0x8000,
		.stack = cursor_over(stack, sizeof(stack)),
	};

	assert_int_equal(unwind_step(&state, &rule), UNWIND_CALLER);
	return state.registers;
}

TEST(the_return_address_is_in_the_link_register_until_it_is_saved)
{
	struct registers before = caller_at(0), after = caller_at(4);

	assert_int_equal(before.ip, 0x1111);
	assert_int_equal(before.values[ARM64_SP], 0x8000);
	assert_false(before.known & BIT(ARM64_LR));
	assert_int_equal(after.ip, 0x2222);
	assert_int_equal(after.values[ARM64_SP], 0x8010);
	assert_int_equal(after.values[ARM64_FP], 0x7777);
}

TEST(nothing_is_known_of_an_architecture_without_a_port)
{
	AUTO(binary_destroy_at) struct binary *binary = tiny_elf("/tiny", "f", CODE("\xc3"));
	struct registers registers;

	binary->file->arch = arch_named("vax");
	registers_read(&binary->file->arch->perf, (uint64_t[]){ 1, 2 }, 3, &registers);
	assert_int_equal(registers.known, 0);
	assert_false(binary_decode(binary, TINY_CODE, &(struct instruction){ 0 }));
	assert_int_equal(call_frames_rule(binary, TINY_CODE).kind, FRAME_UNKNOWN);
	assert_non_null(binary_function_at(binary, TINY_CODE));
}

TEST(packing_gives_each_flag_that_counts_a_bit_of_its_own)
{
	const struct arch *arch = arch_named("x86_64");
	uint32_t all = arch->branch_flags | arch->resume_flag;

	assert_int_equal(__builtin_popcount(arch_pack_flags(arch, UINT64_MAX)),
			 __builtin_popcount(all));
	for (uint32_t some = all; some; some = (some - 1) & all) {
		uint32_t lowest = some & -some;

		assert_int_equal(arch_pack_flags(arch, some),
				 arch_pack_flags(arch, lowest) ^
					 arch_pack_flags(arch, some - lowest));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_half_of_a_pair_has_its_own_answer),
		cmocka_unit_test(post_indexing_steps_through_an_array),
		cmocka_unit_test(a_sum_may_go_to_a_third_register),
		cmocka_unit_test(a_spilled_pair_keeps_both_types),
		cmocka_unit_test(the_register_of_a_cbz_tells_which_way_a_tick_came),
		cmocka_unit_test(the_return_address_is_in_the_link_register_until_it_is_saved),
		cmocka_unit_test(nothing_is_known_of_an_architecture_without_a_port),
		cmocka_unit_test(packing_gives_each_flag_that_counts_a_bit_of_its_own),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
