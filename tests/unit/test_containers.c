#include "common/base/buffer.h"
#include "common/base/cursor.h"
#include "common/base/string_table.h"
#include "tests/support/unit.h"

struct entry {
	struct {
		uint32_t words[3];
	} key;
	uint32_t value;
};

enum {
	MANY = 5000
};

TEST(a_vector_keeps_its_items_as_it_grows_and_can_be_searched)
{
	AUTO_VECTOR u32_vector numbers = { 0 };

	assert_int_equal(vector_partition_point(item, &numbers, *item < 5), 0);
	vector_push(&numbers, 2 * MANY);
	/* The argument is read from memory that the push may move. */
	while (vector_last(&numbers))
		vector_push(&numbers, vector_last(&numbers) - 2);
	vector_sort(&numbers, compare_u32);
	assert_int_equal(numbers.count, MANY + 1);
	for (uint32_t wanted = 0; wanted <= 2 * MANY + 1; wanted++)
		assert_int_equal(vector_partition_point(item, &numbers, *item < wanted),
				 (wanted + 1) / 2);
}

TEST(a_key_table_gives_dense_ids_that_survive_growth)
{
	KEY_TABLE(struct entry) table = { 0 };

	assert_null(key_table_find(&table, { { 0, 0, 0 } }));
	for (uint32_t pass = 0; pass < 2; pass++)
		for (uint32_t i = 0; i < MANY; i++)
			assert_int_equal(key_table_intern(&table, { { 7, 7, i } }), i);
	vector_each(entry, &table)
		entry->value = entry->key.words[2] + 1;
	key_table_retain(entry, &table, entry->value % 2);
	assert_int_equal(table.count, MANY / 2);
	for (uint32_t i = 0; i < MANY; i++) {
		const struct entry *found = key_table_find(&table, { { 7, 7, i } });

		assert_int_equal(found ? found->value : 0, i % 2 ? 0 : i + 1);
	}
	key_table_clear(&table);
	assert_int_equal(key_table_get(&table, { { 7, 7, 2 } })->value, 0);
	assert_null(key_table_find(&table, { { 7, 7, 4 } }));
	key_table_free(&table);
}

TEST(equal_strings_get_one_lasting_copy)
{
	AUTO(string_table_free) struct string_table table = { 0 };

	assert_null(string_table_find(&table, ""));
	const char *first = string_table_intern(&table, "0");

	for (int i = 0; i < 2 * MANY; i++) {
		AUTO_FREE char *text = must_format("%d", i % MANY);

		assert_string_equal(string_table_intern(&table, text), text);
	}
	assert_int_equal(table.strings.count, MANY);
	assert_ptr_equal(string_table_find(&table, "0"), first);
	assert_null(string_table_find(&table, "00"));
}

TEST(an_arena_gives_zeroed_aligned_memory_of_any_size)
{
	AUTO(arena_free) struct arena arena = { 0 };
	const char *kept = arena_strndup(&arena, "kept, but not this", 4);

	for (size_t size = 1; size < 2 << 20; size = 3 * size + 1) {
		char *bytes = arena_alloc(&arena, size);

		assert_int_equal((uintptr_t)bytes % sizeof(uint64_t), 0);
		assert_int_equal(bytes[0] | bytes[size - 1], 0);
		memset(bytes, 0xff, size);
	}
	assert_string_equal(kept, "kept");
}

TEST(varints_of_every_width_come_back)
{
	AUTO_VECTOR byte_buffer bytes = { 0 };

	for (int bits = 0; bits < 64; bits++)
		buffer_append_varint(&bytes, UINT64_MAX >> bits);
	buffer_append(&bytes, "\xc0\xbb\x78\x3f", 4);
	struct cursor in = cursor_over(bytes.at, bytes.count);

	for (int bits = 0; bits < 64; bits++)
		assert_int_equal(cursor_varint(&in), UINT64_MAX >> bits);
	assert_int_equal(cursor_signed_varint(&in), -123456);
	assert_int_equal(cursor_signed_varint(&in), 63);
	assert_ok(cursor_error(&in, "it"));
}

TEST(a_cursor_stops_where_it_fails)
{
	struct cursor in = cursor_over("\x01\x02xyz", 5), text = in, words = in;
	struct cursor endless = cursor_over("\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\x01", 11);

	assert_int_equal(cursor_u16(&in), 0x0201);
	assert_int_equal(cursor_u32(&in), 0);
	assert_int_equal(cursor_u8(&in), 0);
	assert_fails(cursor_error(&in, "it"), "it is malformed at byte 2");
	assert_string_equal(cursor_string(&text), "");
	assert_true(text.failed);
	assert_null(cursor_words(&words, BIT(61)));
	cursor_varint(&endless);
	assert_true(endless.failed);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_vector_keeps_its_items_as_it_grows_and_can_be_searched),
		cmocka_unit_test(a_key_table_gives_dense_ids_that_survive_growth),
		cmocka_unit_test(equal_strings_get_one_lasting_copy),
		cmocka_unit_test(an_arena_gives_zeroed_aligned_memory_of_any_size),
		cmocka_unit_test(varints_of_every_width_come_back),
		cmocka_unit_test(a_cursor_stops_where_it_fails),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
