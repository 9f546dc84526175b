/* What DWARF and BTF share, on entries that the test makes up; and the rules of each language. */
#include <dwarf.h>

#include "report/debuginfo/languages/language.h"
#include "report/debuginfo/source/type_reader.h"
#include "tests/support/unit.h"

struct entry {
	enum syntax_kind kind;
	const char *text; /* a name, or a mark */
	const struct entry *target;
	const struct entry *parameter;
	bool is_variadic;
};

struct fake {
	struct debug_info base;
	struct type_reader types;
	int completions;
};

#define DERIVED(of_kind, mark, from) (&(struct entry){ of_kind, mark, .target = (from) })
#define POINTER(to) DERIVED(SYNTAX_POINTER, "*", to)
#define CONST(type) DERIVED(SYNTAX_QUALIFIER, "const", type)
#define FOUR(element) DERIVED(SYNTAX_ARRAY, "[4]", element)
#define FUNCTION(...) (&(struct entry){ SYNTAX_FUNCTION, "()", .target = __VA_ARGS__ })

static const struct entry integer = { .text = "int" };

static struct type_node node_of(const struct entry *entry)
{
	return (struct type_node){ .entry = entry };
}

static struct type_syntax syntax_of(void *self, struct type_node node)
{
	const struct entry *entry = node.entry;

	(void)self;
	if (entry->kind == SYNTAX_NAME)
		return (struct type_syntax){ .name = entry->text };
	return (struct type_syntax){ entry->kind, node_of(entry->target), .mark = entry->text };
}

static void list_parameters(void *self, struct type_node node, struct parameter_list *list)
{
	const struct entry *entry = node.entry;

	(void)self;
	list->is_prototyped = true;
	list->is_variadic = entry->is_variadic;
	if (entry->parameter)
		vector_push(&list->types, node_of(entry->parameter));
}

static struct type *build(void *self, struct type_node node)
{
	struct type_reader *types = &((struct fake *)self)->types;
	const struct entry *entry = node.entry;

	if (entry->kind == SYNTAX_POINTER)
		return type_reader_lazy(types, node, TYPE_POINTER, 0);
	if (entry->kind == SYNTAX_ARRAY)
		return type_reader_array(types, node,
					 type_reader_get(types, node_of(entry->target)), 4);
	return type_finish(type_reader_new(types, node, TYPE_INTEGER, 4), 0);
}

static void complete(void *self, struct type_node node, struct type *type)
{
	struct fake *fake = self;
	const struct entry *entry = node.entry;

	fake->completions++;
	type->pointee = type_reader_get(&fake->types, node_of(entry->target));
}

static void fake_init(struct fake *fake)
{
	static const struct type_reader_ops ops = { syntax_of, list_parameters, build, complete,
						    false };

	*fake = (struct fake){ .types = { .ops = &ops, .source = &fake->base } };
	debug_source_init(&fake->base, NULL);
}

static void assert_written(const struct entry *type, const char *spelling, const char *declaration)
{
	struct fake fake;

	fake_init(&fake);
	assert_string_equal(type_reader_spell(&fake.types, node_of(type)), spelling);
	assert_string_equal(type_reader_declare(&fake.types, node_of(type), "x"), declaration);
	type_reader_free(&fake.types);
}

TEST(declarators_are_grouped_as_in_c)
{
	assert_written(FOUR(POINTER(&integer)), "int*[4]", "int *x[4]");
	assert_written(POINTER(FOUR(&integer)), "int[4]*", "int (*x)[4]");
	assert_written(CONST(POINTER(&integer)), "int* const", "int *const x");
	assert_written(POINTER(CONST(&integer)), "const int*", "int const *x");
	assert_written(POINTER(FUNCTION(&integer)), "int()*", "int (*x)(void)");
	assert_written(FOUR(POINTER(FUNCTION(&integer, POINTER(FOUR(&integer)), true))),
		       "int()*[4]", "int (*x[4])(int (*)[4], ...)");
}

TEST(a_type_is_built_once_and_its_pointee_on_demand)
{
	const struct entry *entry = POINTER(FOUR(&integer));
	struct fake fake;

	fake_init(&fake);
	struct type *pointer = type_reader_get(&fake.types, node_of(entry));

	assert_ptr_equal(type_reader_get(&fake.types, node_of(entry)), pointer);
	assert_int_equal(fake.completions, 0);
	assert_int_equal(type_pointee(pointer)->size, 16);
	assert_int_equal(type_pointee(pointer)->count, 4);
	assert_int_equal(fake.completions, 1);
	type_reader_free(&fake.types);
}

TEST(a_type_that_contains_itself_holds_an_unknown_one)
{
	struct entry array = { SYNTAX_ARRAY, "[4]", .target = &array };
	struct fake fake;

	fake_init(&fake);
	struct type *type = type_reader_get(&fake.types, node_of(&array));

	assert_string_equal(type->name, "?[4]");
	assert_string_equal(type->element->name, "?");
	assert_int_equal(type->element->kind, TYPE_OPAQUE);
	type_reader_free(&fake.types);
}

TEST(a_unit_has_only_the_library_types_of_its_language)
{
	const struct language *cxx = language_of_dwarf_code(DW_LANG_C_plus_plus_14);
	const struct language *rust = language_of_dwarf_code(DW_LANG_Rust);

	assert_int_equal(language_type_traits(cxx, "std::span<int>"), TRAIT_SEQUENCE);
	assert_int_equal(language_type_traits(rust, "std::span<int>"), 0);
	assert_int_equal(language_type_traits(rust, "*const [u8]"), TRAIT_SEQUENCE);
	assert_int_equal(language_type_traits(cxx, "std::byte"), TRAIT_BYTE);
	assert_int_equal(language_type_traits(cxx, "std::bytes"), 0);
}

TEST(a_unit_that_names_no_language_has_the_library_types_of_all)
{
	const struct language *unknown = language_of_dwarf_code(-1);

	assert_int_equal(language_type_traits(unknown, "std::span<int>"), TRAIT_SEQUENCE);
	assert_int_equal(language_type_traits(unknown, "core::cell::UnsafeCell<u8>"),
			 TRAIT_WRAPPER);
	assert_false(unknown->has_plain_structs);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(declarators_are_grouped_as_in_c),
		cmocka_unit_test(a_type_is_built_once_and_its_pointee_on_demand),
		cmocka_unit_test(a_type_that_contains_itself_holds_an_unknown_one),
		cmocka_unit_test(a_unit_has_only_the_library_types_of_its_language),
		cmocka_unit_test(a_unit_that_names_no_language_has_the_library_types_of_all),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
