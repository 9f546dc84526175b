#include "common/base/nearest_name.h"
#include "common/base/text.h"
#include "report/profile/demangle.h"
#include "report/profile/names.h"
#include "tests/support/unit.h"

#define assert_turns(function, input, expected)                                                    \
	do {                                                                                       \
		AUTO_FREE char *output = function(input);                                          \
		assert_string_equal(output, expected);                                             \
	} while (0)

TEST(printable_text_is_left_alone)
{
	assert_turns(text_printable, "", "");
	assert_turns(text_printable, "a \"b\" \\ ~ größe 名前 🦀",
		     "a \"b\" \\ ~ größe 名前 🦀");
	assert_int_equal(text_width("größe"), 5);
	assert_int_equal(text_width("名前"), 4);
}

TEST(controls_and_broken_sequences_are_spelled_out)
{
	assert_turns(text_printable, "\033[2J\t\n\177", "\\x1b[2J\\x09\\x0a\\x7f");
	assert_turns(text_printable, "\xc2\x9b", "\\xc2\\x9b");		 /* CSI */
	assert_turns(text_printable, "\xc0\x9b", "\\xc0\\x9b");		 /* an overlong escape */
	assert_turns(text_printable, "\xed\xa0\x80", "\\xed\\xa0\\x80"); /* a surrogate */
	assert_turns(text_printable, "\xf4\x90\x80\x80", "\\xf4\\x90\\x80\\x80"); /* past Unicode */
	assert_turns(text_printable, "x\xe5\x90", "x\\xe5\\x90");
	assert_turns(text_printable, "\xe5ö", "\\xe5ö");
}

TEST(changes_of_writing_direction_are_spelled_out)
{
	assert_turns(text_printable, "\xe2\x80\xae\xe2\x80\xac", "\\xe2\\x80\\xae\\xe2\\x80\\xac");
	assert_turns(text_printable, "\xe2\x81\xa7\xe2\x81\xa9", "\\xe2\\x81\\xa7\\xe2\\x81\\xa9");
	assert_turns(text_printable, "\xe2\x80\x8f", "\\xe2\\x80\\x8f");
	assert_turns(text_printable, "\xd8\x9c", "\\xd8\\x9c");
}

TEST(lists_split_at_commas_outside_brackets)
{
	static const char *const expected[] = { "a", "map<int, f(x, y)>::at", "operator<", "b" };
	AUTO(string_vector_free) string_vector items = { 0 };

	text_split_list(" a ,, map<int, f(x, y)>::at,operator<,b,", &items);
	assert_int_equal(items.count, ARRAY_SIZE(expected));
	for (size_t i = 0; i < ARRAY_SIZE(expected); i++)
		assert_string_equal(items.at[i], expected[i]);
}

static char *nearest_to(const char *typed)
{
	struct nearest_name nearest = { .typed = typed };

	nearest_name_offer(&nearest, "cpu-clock");
	nearest_name_offer(&nearest, "task-clock");
	return nearest.name ?: must_strdup("");
}

TEST(only_a_near_name_is_suggested)
{
	assert_turns(nearest_to, "TASK-clok", "task-clock");
	assert_turns(nearest_to, "cpuclock", "cpu-clock");
	assert_turns(nearest_to, "banana", "");
}

TEST(only_stars_and_question_marks_are_special_in_a_filter)
{
	assert_true(name_matches("lib?.so*", "libc.so.6"));
	assert_false(name_matches("libc", "libc.so.6"));
	assert_true(name_matches("[vdso]", "[vdso]"));
	assert_false(name_matches("[vdso]", "v"));
	assert_true(name_matches("[kernel*]", "[kernel.kallsyms]"));
	assert_false(name_matches("[vdso]*", "very_hot"));
	assert_true(name_matches("*<[u8]>*", "drop<[u8]>::run"));
	assert_true(name_matches("a\\x1b*", "a\\x1bb"));
}

TEST(symbols_are_demangled_without_parameters_or_hashes)
{
	assert_turns(demangle, "_ZN5shape6Circle4areaEi", "shape::Circle::area");
	assert_turns(demangle, "_ZN5shape6Circle4areaEi.cold", "shape::Circle::area.cold");
	assert_turns(demangle, "_Znwm@plt", "operator new@plt");
	assert_turns(demangle, "_ZN4demo4spin17h0123456789abcdefE", "demo::spin");
	assert_turns(demangle, "_RNvCs1234_4demo4spin", "demo::spin");
	assert_turns(demangle, "_Zbroken", "_Zbroken");
	assert_turns(demangle, "i", "i");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(printable_text_is_left_alone),
		cmocka_unit_test(controls_and_broken_sequences_are_spelled_out),
		cmocka_unit_test(changes_of_writing_direction_are_spelled_out),
		cmocka_unit_test(lists_split_at_commas_outside_brackets),
		cmocka_unit_test(only_a_near_name_is_suggested),
		cmocka_unit_test(only_stars_and_question_marks_are_special_in_a_filter),
		cmocka_unit_test(symbols_are_demangled_without_parameters_or_hashes),
	};

	text_init();
	return cmocka_run_group_tests(tests, NULL, NULL);
}
