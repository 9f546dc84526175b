#include "common/base/buffer.h"
#include "report/profile/demangle.h"
#include "tests/support/unit.h"

static void assert_spelled(const char *symbol, const char *expected)
{
	AUTO_FREE char *name = demangle(symbol);

	assert_string_equal(name, expected);
}

static char *repeated(const char *start, const char *middle, int count, const char *end)
{
	byte_buffer text = { 0 };

	buffer_printf(&text, "%s", start);
	while (count--)
		buffer_printf(&text, "%s", middle);
	buffer_printf(&text, "%s", end);
	return buffer_string(&text);
}

TEST(kinds_of_template_parameters_are_left_out)
{
	assert_spelled("_Z1cITnDaLi30000000EEvv", "c<30000000>");
	assert_spelled("_Z1dIlTnNSt9enable_ifIXsr3stdE13is_integral_vIT_EEiE4typeELi0EEvS1_",
		       "d<long, 0>");
	assert_spelled("_Z3tt2ITtTpTyESt6vectorEiv", "tt2<std::vector>");
	assert_spelled("_Z4valsITpTnDaJLi1ELl2EEEiv", "vals<1, 2l>");
}

TEST(constraints_are_left_out)
{
	assert_spelled("_Z2abITkSt8integraliTkN1n3OneEiEiT_T0_", "ab<int, int>");
	assert_spelled("_Z1bIlQgtstT_Li2EEvS0_", "b<long>");
	assert_spelled("_ZN1SIiEF2frES0_Q1GIT_E", "S<int>::fr");
	assert_spelled("_ZN1SIiEcvT_ITkSt8integrallEEv", "S<int>::operator long<long>");
	assert_spelled("_ZZ2caIiEDkN1n3OneET_ENKUlvE_clEv",
		       "ca<int>(int)::{lambda()#1}::operator()");
	assert_spelled(
		"_ZZ3oneITk1GiTkN1n3OneElEDaT_T0_QaarqXplfL0p_fL0p0_Esr1nE3TwoIS1_S2_EEN1L1fEPSt4pairIilEPl",
		"one<int, long>(int, long)::L::f");
	assert_spelled("_ZThn8_N1S1fITk1GiEEvT_", "non-virtual thunk to void S::f<int>(int)");
}

TEST(substitutions_count_what_is_left_out)
{
	assert_spelled(
		"_ZZ3twoITkN1n3TwoIiEEiEDaT_ENKUlSt6vectorIiSaIiEES5_E_clES5_S5_",
		"two<int>(int)::{lambda(std::vector<int, std::allocator<int> >, std::vector<int, std::allocator<int> >)#1}::operator()");
	assert_spelled("_Z1fITk4SameIN1n1AEES2_NS1_1BEEvv", "f<n::A, n::B>");
}

TEST(an_explicit_object_parameter)
{
	assert_spelled("_ZNH1SIiE1gIRS0_EEiOT_", "S<int>::g<S<int>&>");
}

TEST(a_lambda_in_a_tagged_constructor)
{
	assert_spelled("_ZZN1SC1B2v1IiEERT_ENKUlvE_clEv",
		       "S::S<int>(int&)::{lambda()#1}::operator()");
}

TEST(a_malformed_symbol_stays_as_it_is)
{
	assert_spelled("_Z1fITk", "_Z1fITk");
	assert_spelled("_Z1fITk1GS9_Evv", "_Z1fITk1GS9_Evv");
	assert_spelled("_Z1fIiQzzEvv", "_Z1fIiQzzEvv");
	assert_spelled("_Z1fITk99GiEvv", "_Z1fITk99GiEvv");
}

TEST(a_long_symbol)
{
	AUTO_FREE char *symbol = repeated("_Z1fIl", "3abc", 500, "Evv");
	AUTO_FREE char *name = repeated("f<long", ", abc", 500, ">");

	assert_spelled(symbol, name);
}

TEST(deep_nesting_does_not_overflow_the_stack)
{
	static const char *const openings[] = { "P", "F", "J", "1aI", "Z", "DTng", "Tn" };

	for (size_t i = 0; i < ARRAY_SIZE(openings); i++) {
		for (int count = 4000; count < 300000; count *= 2) {
			AUTO_FREE char *symbol = repeated("_Z1fI", openings[i], count, "");

			assert_spelled(symbol, symbol);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(kinds_of_template_parameters_are_left_out),
		cmocka_unit_test(constraints_are_left_out),
		cmocka_unit_test(substitutions_count_what_is_left_out),
		cmocka_unit_test(an_explicit_object_parameter),
		cmocka_unit_test(a_lambda_in_a_tagged_constructor),
		cmocka_unit_test(a_malformed_symbol_stays_as_it_is),
		cmocka_unit_test(a_long_symbol),
		cmocka_unit_test(deep_nesting_does_not_overflow_the_stack),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
