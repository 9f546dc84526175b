/* Walking a unit's bytes, with the forms that compilers seldom write. */
#include <dwarf.h>

#include "report/debuginfo/dwarf/outline.h"
#include "tests/support/unit.h"

enum {
	END,
	ROOT,
	SPACE,
	DECLARED,
	INLINED,
	VARIABLE
};

/* clang-format off */
static const uint8_t abbreviations[] = {
	VARIABLE, DW_TAG_variable, 0,
		DW_AT_decl_line, DW_FORM_indirect, DW_AT_decl_file, DW_FORM_implicit_const, 0x81, 1,
		DW_AT_low_pc, DW_FORM_addr, DW_AT_name, DW_FORM_string, 0, 0,
	ROOT, DW_TAG_compile_unit, 1, 0, 0,
	SPACE, DW_TAG_namespace, 1, DW_AT_name, DW_FORM_string, 0, 0,
	DECLARED, DW_TAG_subprogram, 1,
		DW_AT_name, DW_FORM_string, DW_AT_declaration, DW_FORM_flag, 0, 0,
	INLINED, DW_TAG_inlined_subroutine, 1, DW_AT_sibling, DW_FORM_ref_udata, 0, 0,
	0,
};

#define NAMED_VARIABLE(letter) VARIABLE, DW_FORM_data2, 9, 9, 9, 9, 9, 9, letter, 0

static const uint8_t dies[] = {
	ROOT,
		INLINED, 6, 0xee, 0xee, 0xee, /* only its sibling leads past these */
		SPACE, 'n', 0,
			DECLARED, 'd', 0, 1, NAMED_VARIABLE('x'), END,
			DECLARED, 'f', 0, 0, NAMED_VARIABLE('a'), END,
			END,
		INLINED, 1, NAMED_VARIABLE('y'), END, /* a sibling that leads backwards */
		NAMED_VARIABLE('b'),
		END,
};
/* clang-format on */

/* Each name, after that of its parent unless that is the root. */
static void assert_outline(size_t size, const char *expected)
{
	AUTO(outline_free) struct outline outline = { 0 };
	AUTO_FREE uint8_t *copy = must_copy(dies, size);
	char names[32] = "", *end = names;

	outline_begin(&outline,
		      (struct unit_bytes){ cursor_over(copy, size),
					   cursor_over(abbreviations, sizeof(abbreviations)),
					   { .offset = 4, .address = 4, .reference = 4 } });
	for (const struct outline_die *die; (die = outline_next(&outline)); *end++ = ' ') {
		if (die->parent->forms[OUTLINE_NAME])
			*end++ = (char)*die->parent->values[OUTLINE_NAME];
		*end++ = (char)*die->values[OUTLINE_NAME];
	}
	assert_string_equal(names, expected);
}

TEST(the_children_of_declarations_and_inlined_calls_are_passed)
{
	assert_outline(sizeof(dies), "n nd nf fa b ");
}

TEST(a_unit_that_is_cut_short_gives_its_whole_dies)
{
	assert_outline(sizeof(dies) - 2, "n nd nf fa ");
	assert_outline(8, "");
	assert_outline(0, "");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_children_of_declarations_and_inlined_calls_are_passed),
		cmocka_unit_test(a_unit_that_is_cut_short_gives_its_whole_dies),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
