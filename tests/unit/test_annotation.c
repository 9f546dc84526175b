#include "report/binaries/disassembly.h"
#include "report/views/annotation/jump_arrows.h"
#include "tests/support/unit.h"

enum {
	EVENTS = 2,
	INSTRUCTIONS = 3
};

/* The index of the hottest of three instructions. */
static uint32_t hottest(struct cost costs[INSTRUCTIONS][EVENTS], enum percent_type type,
			uint64_t sort_event)
{
	struct workspace workspace = { .display = { .sort_event = sort_event,
						    .percent_type = type },
				       .profile.catalog.events.count = EVENTS };
	AUTO(annotation_destroy_at) struct annotation *annotation = NEW(struct annotation);

	annotation->costs = workspace.profile.totals;
	for (uint32_t i = 0; i < INSTRUCTIONS; i++) {
		vector_push(&annotation->instructions, { .costs = costs[i] });
		vector_push(&annotation->by_heat, i);
		for (int event = 0; event < EVENTS; event++)
			cost_add(&workspace.profile.totals[event], costs[i][event]);
	}
	annotation_rank(annotation, &workspace);
	return annotation->by_heat.at[0];
}

TEST(hottest_follows_the_percent_type_and_the_event)
{
	struct cost costs[INSTRUCTIONS][EVENTS] = {
		{ { .samples = 1, .period = 10 }, { .samples = 7, .period = 70 } },
		{ { .samples = 9, .period = 20 }, { .samples = 1, .period = 10 } },
		{ { .samples = 2, .period = 90 }, { .samples = 1, .period = 10 } },
	};

	assert_int_equal(hottest(costs, PERCENT_LOCAL_PERIOD, 0), 2);
	assert_int_equal(hottest(costs, PERCENT_GLOBAL_PERIOD, 0), 2);
	assert_int_equal(hottest(costs, PERCENT_LOCAL_HITS, 0), 1);
	assert_int_equal(hottest(costs, PERCENT_GLOBAL_HITS, 0), 1);
	assert_int_equal(hottest(costs, PERCENT_LOCAL_PERIOD, 1), 0);
}

TEST(later_events_break_ties)
{
	struct cost costs[INSTRUCTIONS][EVENTS] = {
		{ { .samples = 5, .period = 50 }, { .samples = 1, .period = 10 } },
		{ { .samples = 5, .period = 50 }, { .samples = 2, .period = 20 } },
		{ { .samples = 1, .period = 10 }, { .samples = 9, .period = 90 } },
	};

	assert_int_equal(hottest(costs, PERCENT_LOCAL_PERIOD, 0), 1);
}

TEST(what_capstone_cannot_decode_still_has_text)
{
	static const uint8_t kmovd[] = { 0xc5, 0xfb, 0x93, 0xc0 };
	AUTO(disassembler_free) struct disassembler disassembler = { 0 };
	AUTO_FREE char *text = disassembler_text(&disassembler, arch_named("x86_64"), kmovd,
						 sizeof(kmovd), 0x1000);

	assert_contains(text, "kmovd");
	assert_contains(text, "%k0, %eax");
	AUTO(disassembler_free) struct disassembler intel = { .syntax = SYNTAX_INTEL };
	AUTO_FREE char *intel_text =
		disassembler_text(&intel, arch_named("x86_64"), kmovd, sizeof(kmovd), 0x1000);

	assert_contains(intel_text, "eax, k0");
}

/* `jumps` has, for each instruction, the index of its target, or a dot. */
static void assert_gutter(const char *jumps, const char *expected)
{
	AUTO(annotation_destroy_at) struct annotation *annotation = NEW(struct annotation);
	AUTO(jump_arrows_free) struct jump_arrows arrows = { 0 };
	AUTO_VECTOR byte_buffer drawn = { 0 };

	for (size_t i = 0; jumps[i]; i++)
		vector_push(&annotation->instructions,
			    { .jumps_to = jumps[i] == '.' ? NO_ID : (uint32_t)jumps[i] - '0',
			      .is_jump_target = strchr(jumps, '0' + i) });
	jump_arrows_init(&arrows, annotation);
	for (size_t i = 0; jumps[i]; i++) {
		jump_arrows_put(&arrows, i, &drawn);
		vector_push(&drawn, '\n');
	}
	assert_string_equal(buffer_string(&drawn), expected);
}

TEST(an_inner_loop_takes_the_inner_lane)
{
	assert_gutter("...10", " ,-->\n"
			       " |,->\n"
			       " ||  \n"
			       " |`--\n"
			       " `---\n");
}

TEST(jumps_to_one_target_share_a_lane)
{
	assert_gutter("22.2", " ,--\n"
			      " +--\n"
			      " +->\n"
			      " `--\n");
}

TEST(a_jump_that_finds_no_lane_shows_its_direction)
{
	assert_gutter("98765.....", "      v\n"
				    " ,-----\n"
				    " |,----\n"
				    " ||,---\n"
				    " |||,--\n"
				    " |||`->\n"
				    " ||`-->\n"
				    " |`--->\n"
				    " `---->\n"
				    "      >\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(hottest_follows_the_percent_type_and_the_event),
		cmocka_unit_test(later_events_break_ties),
		cmocka_unit_test(an_inner_loop_takes_the_inner_lane),
		cmocka_unit_test(jumps_to_one_target_share_a_lane),
		cmocka_unit_test(a_jump_that_finds_no_lane_shows_its_direction),
		cmocka_unit_test(what_capstone_cannot_decode_still_has_text),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
