/* Numbers, sets of numbers and ranges of time, as they are typed. */
#include "common/base/numbers.h"
#include "report/profile/time_ranges.h"
#include "tests/support/unit.h"

TEST(whole_numbers_are_decimal_or_hexadecimal)
{
	static const char *const bad[] = { "",	 "-1",	"+1",  "1x",
					   "0x", "1 2", "1.0", "18446744073709551616" };
	uint64_t number;

	assert_true(parse_u64(" 010\n", &number));
	assert_int_equal(number, 10);
	assert_true(parse_u64("0XffffFFFFffffFFFF", &number));
	assert_int_equal(number, UINT64_MAX);
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		assert_false(parse_u64(bad[i], &number));
}

TEST(fractions_are_finite_and_not_negative)
{
	static const char *const bad[] = { "", "-1", "nan", "inf", "1e999", "1,5" };
	double number;

	assert_true(parse_fraction(" .5 ", &number) && number == 0.5);
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		assert_false(parse_fraction(bad[i], &number));
}

TEST(a_set_is_sorted_and_has_no_repeats)
{
	static const uint32_t expected[] = { 0, 2, 3, 4, 5, 8 };
	AUTO_VECTOR u32_vector set = { 0 };

	assert_false(number_set_has(&set, 0));
	assert_ok(parse_number_set("8, 2-4,3", &set));
	assert_ok(parse_number_set("4 - 5,0", &set));
	assert_int_equal(set.count, ARRAY_SIZE(expected));
	assert_memory_equal(set.at, expected, sizeof(expected));
	assert_true(number_set_has(&set, 8));
	assert_false(number_set_has(&set, 1));
	assert_fails(parse_number_set(" , ", &set), "empty");
	assert_fails(parse_number_set("3-1", &set), "'3-1' is not");
	assert_fails(parse_number_set("1-", &set), "'1-' is not");
	assert_fails(parse_number_set("0-4294967296", &set), "too large");
}

TEST(sizes_get_the_unit_that_fits)
{
	AUTO_FREE char *small = format_byte_size(1023);
	AUTO_FREE char *large = format_byte_size(3 << 19);

	assert_string_equal(small, "1023 B");
	assert_string_equal(large, "1.5 MiB");
}

/* Shares are of a run from time 1000 to time 2000. */
static void assert_range(const char *text, uint64_t first, uint64_t last)
{
	struct time_ranges times = { 0 };

	assert_ok(time_ranges_parse(text, &times));
	if (times.relative)
		time_ranges_anchor(&times, 1000, 2000);
	assert_true(time_ranges_contain(&times, first));
	assert_true(time_ranges_contain(&times, last));
	assert_false(first && time_ranges_contain(&times, first - 1));
	assert_false(last + 1 && time_ranges_contain(&times, last + 1));
	vector_free(&times.ranges);
}

TEST(seconds_are_exact_to_the_nanosecond)
{
	assert_range("1.5 , 2", 1500000000, 2000000000);
	assert_range(",2", 0, 2000000000);
	assert_range("99999999.000000001,", 99999999000000001, UINT64_MAX);
	assert_range("1,2 4,5", 4000000000, 5000000000);
}

TEST(shares_of_the_run_meet_without_overlapping)
{
	assert_range("0%-50%", 1000, 1499);
	assert_range("50%-100%", 1500, 2000);
	assert_range("10%/2", 1100, 1199);
	assert_range("10%/1, 10%/2", 1000, 1199);
}

TEST(bad_ranges_are_refused)
{
	static const char *const bad[] = { "",	    "2,1",    "a,b",	 "1,2,3",  "20%-10%",
					   "10%/0", "10%/11", "0%-101%", "10%-20", "1e30," };
	struct time_ranges times = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		assert_fails(time_ranges_parse(bad[i], &times), "range");
	vector_free(&times.ranges);
}

TEST(lengths_of_time_have_units)
{
	uint64_t length;

	assert_ok(time_length_parse("1.5 MS", &length));
	assert_int_equal(length, 1500000);
	assert_ok(time_length_parse("20", &length));
	assert_int_equal(length, 20);
	assert_fails(time_length_parse("0s", &length), "not a length");
	assert_fails(time_length_parse("2 weeks", &length), "not a length");
	assert_true(parse_duration("0.3s", &length) && length == 300 * NS_PER_MS);
	assert_true(parse_duration("5m", &length) && length == 300 * NS_PER_SECOND);
	assert_true(parse_duration(" 5 MIN ", &length) && length == 300 * NS_PER_SECOND);
	assert_false(parse_duration("5M", &length));
}

TEST(sizes_have_units)
{
	static const char *const good[] = { "1536K", "1.5m", " 1.5 MB ", "1.5MiB", "1572864b" };
	static const char *const bad[] = { "", "M", "12", "-1M", "1.2.3M", "1MM", "9999999999T" };
	uint64_t size;

	for (size_t i = 0; i < ARRAY_SIZE(good); i++)
		assert_true(parse_byte_size(good[i], &size) && size == 1536 << 10);
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		assert_false(parse_byte_size(bad[i], &size));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(whole_numbers_are_decimal_or_hexadecimal),
		cmocka_unit_test(fractions_are_finite_and_not_negative),
		cmocka_unit_test(a_set_is_sorted_and_has_no_repeats),
		cmocka_unit_test(sizes_get_the_unit_that_fits),
		cmocka_unit_test(seconds_are_exact_to_the_nanosecond),
		cmocka_unit_test(shares_of_the_run_meet_without_overlapping),
		cmocka_unit_test(bad_ranges_are_refused),
		cmocka_unit_test(lengths_of_time_have_units),
		cmocka_unit_test(sizes_have_units),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
