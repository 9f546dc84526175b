/* Which register a pointer gets, when structs are passed by value before it. */
#include "common/base/arena.h"
#include "report/debuginfo/types/convention.h"
#include "tests/support/unit.h"

enum {
	ON_STACK = -1
};

static struct arena arena;

static struct type *make(struct type type)
{
	return type_finish(arena_copy(&arena, &type, sizeof(type)), 0);
}

static struct type *struct_of(struct type *member, size_t count)
{
	struct member *members = arena_alloc(&arena, count * sizeof(*members));

	for (size_t i = 0; i < count; i++)
		members[i] = (struct member){ "m",	    "",
					      member,	    i * member->size,
					      member->size, .declaration = "" };
	return make((struct type){ TYPE_STRUCT, "struct s", .size = count * member->size,
				   .members = members, .member_count = count });
}

/* The position among the argument registers of a pointer that follows `count` of `first`. */
static int position_after(const char *arch, struct type *result, struct type *first, int count)
{
	struct type *target = make((struct type){ TYPE_INTEGER, "short", .size = 2 });
	struct prototype prototype = { 0 };
	struct assignment taken = { arch_named(arch)->convention, .prototype = &prototype };
	const struct register_list *registers = &taken.convention->arguments;

	assert_true(!result || convention_assign_result(&taken, result));
	while (count--)
		assert_true(convention_assign_argument(&taken, first));
	assert_true(convention_assign_argument(
		&taken, make((struct type){ TYPE_POINTER, "p", .size = 8, .pointee = target })));
	for (int i = 0; i < registers->count; i++)
		if (prototype.arguments[registers->at[i]] == target)
			return i;
	return ON_STACK;
}

TEST(each_convention_passes_structs_in_its_own_way)
{
	struct type *word = make((struct type){ TYPE_INTEGER, "long", .size = 8 });
	struct type *real = make((struct type){ TYPE_FLOAT, "double", .size = 8 });
	const struct {
		struct type *result, *first;
		int count, on_x86_64, on_arm64;
	} rows[] = {
		{ NULL, struct_of(word, 2), 1, 2, 2 },
		{ NULL, struct_of(word, 3), 1, 0, 1 }, /* on the stack; by reference */
		{ NULL, struct_of(real, 2), 1, 0, 0 },
		{ NULL, struct_of(real, 4), 1, 0, 0 }, /* on the stack; in four vectors */
		{ NULL, struct_of(word, 2), 4, ON_STACK, ON_STACK },
		{ NULL, word, 7, ON_STACK, 7 },
		{ struct_of(word, 3), word, 1, 2, 1 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		assert_int_equal(
			position_after("x86_64", rows[i].result, rows[i].first, rows[i].count),
			rows[i].on_x86_64);
		assert_int_equal(
			position_after("aarch64", rows[i].result, rows[i].first, rows[i].count),
			rows[i].on_arm64);
	}
	arena_free(&arena);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_convention_passes_structs_in_its_own_way),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
