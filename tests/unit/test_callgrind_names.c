#include "format/callgrind/names.h"
#include "report/profile/demangle.h"
#include "tests/support/unit.h"

static void assert_named(const char *written, const char *expected)
{
	AUTO_FREE char *name = callgrind_function_name(written);

	assert_string_equal(name, expected);
}

/* Or a function of a binary that has changed would not pair with its namesake in a comparison. */
static void assert_named_as(const char *written, const char *symbol)
{
	AUTO_FREE char *expected = demangle(symbol);

	assert_named(written, expected);
}

TEST(callers_depths_and_versions_are_cut)
{
	assert_named("parse'2", "parse");
	assert_named("parse.isra.0'2'run'main", "parse.isra.0");
	assert_named("memcpy@@GLIBC_2.14'main", "memcpy");
	assert_named("(below main)'_start", "(below main)");
	assert_named("<&'a T as Trait<'b>>::run'2", "<&'a T as Trait<'b>>::run");
	assert_named("main.(*Server).Run", "main.(*Server).Run");
	assert_named("'", "'");
}

TEST(an_address_is_no_name)
{
	assert_named("0x0000000000109060 [PLT]'main", "");
	assert_named("???", "");
	assert_named("", "");
}

TEST(signatures_are_cut_as_for_symbols)
{
	assert_named_as("a::b(int (*)(char)) const &'2'c(int)", "_ZNKR1a1bEPFicE");
	assert_named_as("unsigned long sum<int, long>(int*)", "_Z3sumIilEmPT_");
	assert_named_as("a<b, int> f<int>(int) [clone .isra.0]", "_Z1fIiE1aI1biET_.isra.0");
	assert_named_as("run(int) [clone .cold]", "_Z3runi.cold");
	assert_named_as("(anonymous namespace)::A::operator()(int) const",
			"_ZNK12_GLOBAL__N_11AclEi");
	assert_named_as("A::operator>(A const&)", "_ZN1AgtERKS_");
	assert_named_as("A::operator->()", "_ZN1AptEv");
	assert_named_as("bool operator< <int>(A, int)", "_ZltIiEb1AT_");
	assert_named_as("operator new(unsigned long)", "_Znwm");
	assert_named_as("main::{lambda(int)#1}::operator()(int) const", "_ZZ4mainENKUliE_clEi");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(callers_depths_and_versions_are_cut),
		cmocka_unit_test(an_address_is_no_name),
		cmocka_unit_test(signatures_are_cut_as_for_symbols),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
