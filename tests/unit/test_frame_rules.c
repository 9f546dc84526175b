/* Unwind tables, sound and not. */
#include <dwarf.h>

#include "common/arch/x86_64/x86_64.h"
#include "common/base/buffer.h"
#include "common/unwind/call_frames.h"
#include "tests/support/tiny_elf.h"
#include "tests/support/unit.h"

/* The rule `offset` bytes into a function whose entry has these instructions. */
static struct frame_rule rule_of(const uint8_t *instructions, uint32_t size, uint64_t offset)
{
	/* At entry, the frame address is rsp + 8, and the return address lies just below it. */
	static const uint8_t common[] = { 18,
					  0,
					  0,
					  0,
					  0,
					  0,
					  0,
					  0,
					  1,
					  'z',
					  'R',
					  0,
					  1,
					  0x78,
					  16,
					  1,
					  DW_EH_PE_udata4,
					  DW_CFA_def_cfa,
					  RSP,
					  8,
					  DW_CFA_offset | 16,
					  1 };
	const uint32_t header[] = { 13 + size, sizeof(common) + 4, TINY_CODE, 100 };
	AUTO_VECTOR byte_buffer table = { 0 };

	buffer_append(&table, common, sizeof(common));
	buffer_append(&table, header, sizeof(header));
	buffer_append(&table, "", 1);
	buffer_append(&table, instructions, size);
	AUTO(binary_destroy_at)
	struct binary *binary = tiny_elf_with_section(".eh_frame", table.at, table.count);

	return call_frames_rule(binary, TINY_CODE + offset);
}

#define RULE(offset, ...)                                                                          \
	rule_of((const uint8_t[]){ __VA_ARGS__ }, sizeof((uint8_t[]){ __VA_ARGS__ }), offset)

TEST(each_address_has_the_row_that_covers_it)
{
	static const uint8_t with_early_return[] = {
		DW_CFA_advance_loc | 1,
		DW_CFA_def_cfa_offset,
		16,
		DW_CFA_offset | RBP,
		2,
		DW_CFA_advance_loc | 2,
		DW_CFA_remember_state,
		DW_CFA_def_cfa_offset,
		8,
		DW_CFA_restore | RBP,
		DW_CFA_advance_loc1,
		1,
		DW_CFA_restore_state,
	};
	static const bool is_pushed[] = { false, true, true, false, true };

	for (size_t at = 0; at < ARRAY_SIZE(is_pushed); at++) {
		struct frame_rule rule = rule_of(with_early_return, sizeof(with_early_return), at);

		assert_int_equal(rule.kind, FRAME_USUAL);
		assert_int_equal(rule.offset, is_pushed[at] ? 16 : 8);
		assert_int_equal(rule.preserved[0].kind,
				 is_pushed[at] ? SAVED_AT_FRAME : SAVED_UNCHANGED);
		assert_int_equal(rule.return_address.offset, -8);
	}
	assert_int_equal(RULE(100, DW_CFA_nop).kind, FRAME_UNKNOWN);
	assert_int_equal(RULE(0, DW_CFA_undefined, 16).kind, FRAME_OUTERMOST);
}

TEST(a_huge_register_number_costs_nothing)
{
	assert_int_equal(RULE(0, DW_CFA_undefined, 0xff, 0xff, 0xff, 0xff, 0x7f).kind, FRAME_USUAL);
	assert_int_equal(RULE(0, DW_CFA_def_cfa_register, 0x87, 2).kind, FRAME_TOO_COMPLEX);
}

TEST(what_is_malformed_or_not_understood_gives_no_rule)
{
	uint8_t remembering[100];

	memset(remembering, DW_CFA_remember_state, sizeof(remembering));
	assert_int_equal(rule_of(remembering, sizeof(remembering), 0).kind, FRAME_UNKNOWN);
	assert_int_equal(RULE(0, DW_CFA_restore_state).kind, FRAME_UNKNOWN);
	assert_int_equal(RULE(0, DW_CFA_def_cfa, RBP).kind, FRAME_UNKNOWN);
	assert_int_equal(RULE(0, DW_CFA_high_user, 0).kind, FRAME_UNKNOWN);
	assert_int_equal(RULE(0, DW_CFA_def_cfa_offset, 0x88, 0x80, 0x80, 0x80, 0x10).kind,
			 FRAME_TOO_COMPLEX);
	assert_int_equal(RULE(0, DW_CFA_def_cfa_expression, 3, DW_OP_breg7, 8, DW_OP_neg).kind,
			 FRAME_TOO_COMPLEX);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_address_has_the_row_that_covers_it),
		cmocka_unit_test(a_huge_register_number_costs_nothing),
		cmocka_unit_test(what_is_malformed_or_not_understood_gives_no_rule),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
