#include <linux/hw_breakpoint.h>

#include "record/events/syntax.h"
#include "tests/support/unit.h"

#define PARSE(name, list)                                                                          \
	AUTO(typed_events_free) struct typed_events name = { 0 };                                  \
	assert_ok(syntax_parse(list, &name))

static struct error *parse(const char *list)
{
	AUTO(typed_events_free) struct typed_events typed = { 0 };

	return syntax_parse(list, &typed);
}

TEST(both_group_spellings_and_loose_typing_agree)
{
	static const char *const lists[] = {
		"{a:u,cpu/event=1,edge/k},c",
		"<a:u,cpu/event=1,edge/k>,c",
		"  { a : u , cpu/ event = 1 , edge /k , } , c , ",
	};

	for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
		PARSE(typed, lists[i]);
		const struct typed_event *events = typed.events.at;

		assert_int_equal(typed.events.count, 3);
		assert_string_equal(events[0].label, "a:u");
		assert_string_equal(events[1].label, "cpu/event=1,edge/k");
		assert_string_equal(events[1].terms.at[0].value, "1");
		assert_null(events[1].terms.at[1].value);
		assert_true(!events[0].joins_group && events[1].joins_group &&
			    !events[2].joins_group);
	}
}

TEST(group_modifiers_reach_members_but_not_their_names)
{
	PARSE(typed, "{a:p,b}:uPS,c");
	const struct typed_event *events = typed.events.at;

	assert_string_equal(events[1].label, "b");
	assert_true(events[0].modifiers.user && events[0].modifiers.reads_group);
	assert_true(events[0].modifiers.precise == 1 && !events[0].modifiers.most_precise);
	assert_true(events[1].modifiers.most_precise);
	assert_false(events[2].modifiers.user);
}

TEST(group_modifiers_tell_namesakes_apart)
{
	PARSE(typed, "{a,b}:u,<a,c/name=d/>k");

	assert_ok(syntax_parse("b,{c/name=d/}:u", &typed));
	const char *labels[] = { "a:u", "b:u", "a:k", "d", "b", "d" };

	for (size_t i = 0; i < ARRAY_SIZE(labels); i++)
		assert_string_equal(typed.events.at[i].label, labels[i]);
}

TEST(a_colon_starts_modifiers_or_a_tracepoint)
{
	PARSE(typed, "tsc:ukppp,sched:sched_switch:k,irq:up:u,cpu/a/:P");
	const struct typed_event *events = typed.events.at;

	assert_int_equal(events[0].form, FORM_NAME);
	assert_int_equal(events[0].modifiers.precise, 3);
	assert_string_equal(events[1].tracepoint, "sched_switch");
	assert_true(events[1].modifiers.kernel);
	assert_string_equal(events[2].tracepoint, "up");
	assert_true(events[3].modifiers.most_precise);
}

TEST(common_terms_are_taken_out)
{
	PARSE(typed, "cpu/name='a, b/c',Period=0x10,umask=2,/,cpu-clock/freq=99/u");
	const struct typed_event *events = typed.events.at;

	assert_string_equal(events[0].label, "a, b/c");
	assert_int_equal(events[0].rate.period, 16);
	assert_int_equal(events[0].terms.count, 1);
	assert_int_equal(events[1].rate.frequency, 99);
}

TEST(breakpoints)
{
	PARSE(typed, "mem:0x1000,MEM:4096/8:W:u,mem:0x10:u,mem:0x10:rw/period=5/");
	const struct typed_event *events = typed.events.at;

	assert_int_equal(events[0].breakpoint.address, 0x1000);
	assert_int_equal(events[1].breakpoint.length, 8);
	assert_int_equal(events[1].breakpoint.access, HW_BREAKPOINT_W);
	assert_true(events[1].modifiers.user && events[2].modifiers.user);
	assert_int_equal(events[3].breakpoint.access, HW_BREAKPOINT_RW);
	assert_int_equal(events[3].rate.period, 5);
}

TEST(errors_give_cause_and_position)
{
	static const char *const cases[][2] = {
		{ "", "column 1: expected an event" },
		{ "a,,b", "column 3: expected an event" },
		{ "a b", "column 3: expected ',' or the end" },
		{ "a}", "column 2: expected ',' or the end" },
		{ "x,{a,b", "column 3: this group is never closed" },
		{ "{a,b>", "column 5: expected ',' or '}'" },
		{ "{}", "column 2: expected an event" },
		{ "{a,<b>}", "column 4: a group can't hold" },
		{ "cycles:ux", "column 9: unknown modifier 'x'\n  cycles:ux\n          ^" },
		{ "cycles:s", "unknown modifier 's'" },
		{ "cycles:", "column 8: expected modifiers" },
		{ "cycles:pppp", "column 11: ppp is the highest" },
		{ "cpu/event=1", "column 4: this '/' is never closed" },
		{ "cpu/event=/", "column 11: expected a value" },
		{ "cpu/=1/", "column 5: expected a term" },
		{ "cpu/name='a/", "column 10: this quote is never closed" },
		{ "cpu/period=0/", "column 5: this needs a number" },
		{ "cpu/period=1,freq=1/", "column 14: an event takes only one" },
		{ "mem:main", "column 5: expected an address" },
		{ "mem:0x10/0", "column 10: a length can't be 0" },
		{ "mem:0x10:q", "column 10: expected r, w, rw or x" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_fails(parse(cases[i][0]), cases[i][1]);
}

/* Under the sanitizers, this finds any read past the end. */
TEST(every_prefix_of_a_list_parses_or_gives_a_position)
{
	const char *list = "<cpu/a=1,name='n'/pp,mem:0x8/8:w:u,s:t/freq=9/>:S,r1a8:k";

	assert_ok(parse(list));
	for (size_t length = 0; list[length]; length++) {
		AUTO_FREE char *prefix = must_strndup(list, length);
		struct error *error = parse(prefix);

		if (error)
			assert_fails(error, "at column");
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(both_group_spellings_and_loose_typing_agree),
		cmocka_unit_test(group_modifiers_reach_members_but_not_their_names),
		cmocka_unit_test(group_modifiers_tell_namesakes_apart),
		cmocka_unit_test(a_colon_starts_modifiers_or_a_tracepoint),
		cmocka_unit_test(common_terms_are_taken_out),
		cmocka_unit_test(breakpoints),
		cmocka_unit_test(errors_give_cause_and_position),
		cmocka_unit_test(every_prefix_of_a_list_parses_or_gives_a_position),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
