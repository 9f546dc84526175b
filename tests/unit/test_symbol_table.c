#include <elf.h>

#include "common/binary/symbol_table.h"
#include "tests/support/unit.h"

#define FUNCTION(from, to, text, bind)                                                             \
	{                                                                                          \
		.start = from, .end = to, .name = text, .binding = bind, .sized = true             \
	}

static void fill(struct symbol_table *table, const struct symbol *symbols, size_t count)
{
	for (size_t i = 0; i < count; i++)
		symbol_table_add(table, symbols[i]);
	symbol_table_finish(table);
}

static const char *name_at(const struct symbol_table *table, uint64_t address)
{
	const struct symbol *symbol = symbol_table_find(table, address);

	return symbol ? symbol->name : "nothing";
}

TEST(of_several_names_the_one_that_programs_call_wins)
{
	static const struct symbol as_in_glibc[] = {
		FUNCTION(10, 20, "__GI___libc_write", STB_LOCAL),
		FUNCTION(10, 20, "write", STB_WEAK),
		FUNCTION(10, 20, "", STB_LOCAL),
		FUNCTION(20, 30, "cfree@GLIBC_2.2.5", STB_GLOBAL),
		FUNCTION(20, 30, "free@@GLIBC_2.2.5", STB_GLOBAL),
		FUNCTION(20, 30, "__libc_free", STB_GLOBAL),
		FUNCTION(30, 40, "index", STB_WEAK),
		FUNCTION(30, 40, "strchr", STB_GLOBAL),
		FUNCTION(40, 50, "*Foo@Bar#first:Nil", STB_GLOBAL),
	};
	AUTO(symbol_table_free) struct symbol_table table = { 0 };

	fill(&table, as_in_glibc, ARRAY_SIZE(as_in_glibc));
	assert_string_equal(name_at(&table, 10), "write");
	assert_string_equal(name_at(&table, 20), "free");
	assert_string_equal(name_at(&table, 30), "strchr");
	assert_string_equal(name_at(&table, 40), "*Foo@Bar#first:Nil");
}

TEST(a_label_reaches_to_the_next_function_unless_it_lies_in_one)
{
	static const struct symbol symbols[] = {
		FUNCTION(10, 20, "first", STB_GLOBAL),
		{ .start = 15, .end = 100, .name = "inside" },
		{ .start = 30, .end = 100, .name = "between" },
		FUNCTION(50, 60, "last", STB_GLOBAL),
	};
	AUTO(symbol_table_free) struct symbol_table table = { 0 };

	fill(&table, symbols, ARRAY_SIZE(symbols));
	assert_string_equal(name_at(&table, 9), "nothing");
	assert_string_equal(name_at(&table, 19), "first");
	assert_string_equal(name_at(&table, 20), "nothing");
	assert_string_equal(name_at(&table, 49), "between");
	assert_string_equal(name_at(&table, 60), "nothing");
}

TEST(each_address_is_found_however_the_functions_are_spread)
{
	static const struct symbol symbols[] = {
		FUNCTION(7, 8, "a", STB_GLOBAL),
		FUNCTION(8, 9, "b", STB_GLOBAL),
		FUNCTION(10, 700, "c", STB_GLOBAL),
		FUNCTION(1031, 1040, "d", STB_GLOBAL),
		FUNCTION(1040, 4000, "e", STB_GLOBAL),
		FUNCTION(BIT(63), UINT64_MAX, "f", STB_GLOBAL),
	};

	for (size_t count = 1; count <= ARRAY_SIZE(symbols); count++) {
		AUTO(symbol_table_free) struct symbol_table table = { 0 };

		fill(&table, symbols, count);
		for (uint64_t address = -9; address != 5000; address++) {
			const char *expected = "nothing";

			for (const struct symbol *each = symbols; each < symbols + count; each++)
				if (address >= each->start && address < each->end)
					expected = each->name;
			assert_string_equal(name_at(&table, address), expected);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(of_several_names_the_one_that_programs_call_wins),
		cmocka_unit_test(a_label_reaches_to_the_next_function_unless_it_lies_in_one),
		cmocka_unit_test(each_address_is_found_however_the_functions_are_spread),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
