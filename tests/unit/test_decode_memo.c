#include "common/arch/x86_64/x86_64.h"
#include "common/base/key_table.h"
#include "common/binary/binary.h"
#include "tests/support/unit.h"

#define ASSERT_SAME(member) assert_int_equal(remembered.member, direct.member)

/* Starts at every byte, and so meets many odd instructions besides the real ones. */
static size_t compare_all(const uint8_t *code, size_t size, uint64_t base)
{
	size_t decoded = 0;

	for (size_t at = 0; at < size; at++) {
		struct instruction direct, remembered;
		bool is_valid = x86_decode_parts(code + at, size - at, base + at, &direct,
						 &(struct instruction_parts){ 0 });

		assert_int_equal(x86_decode(code + at, size - at, base + at, &remembered),
				 is_valid);
		if (!is_valid)
			continue;
		decoded++;
		ASSERT_SAME(address);
		ASSERT_SAME(immediate);
		ASSERT_SAME(memory.displacement);
		ASSERT_SAME(memory.size);
		ASSERT_SAME(memory.base);
		ASSERT_SAME(memory.index);
		ASSERT_SAME(memory.scale);
		ASSERT_SAME(memory.form);
		ASSERT_SAME(written);
		ASSERT_SAME(length);
		ASSERT_SAME(operation);
		ASSERT_SAME(flow);
		ASSERT_SAME(condition);
		ASSERT_SAME(access);
		ASSERT_SAME(flags);
		ASSERT_SAME(target);
		ASSERT_SAME(source);
		ASSERT_SAME(width);
		ASSERT_SAME(store_base);
		ASSERT_SAME(writes_flags);
	}
	return decoded;
}

TEST(random_bytes_decode_the_same_in_user_space_and_the_kernel)
{
	uint64_t words[1 << 16];

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		words[i] = hash_mix(hash_mix(1, i), i);
	assert_true(compare_all((uint8_t *)words, sizeof(words), 0x400000) > sizeof(words) / 2);
	compare_all((uint8_t *)words, sizeof(words), 0xffffffff81000000);
}

TEST(a_real_program_decodes_the_same)
{
	AUTO(elf_file_destroy_at)
	struct elf_file *file = elf_file_open("/proc/self/exe", ELF_MAPPED);
	uint64_t address;
	struct cursor text = elf_file_section_bytes(file, ".text", &address);

	assert_true(compare_all(text.at, MIN(cursor_left(&text), 1 << 19), address) > 1000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(random_bytes_decode_the_same_in_user_space_and_the_kernel),
		cmocka_unit_test(a_real_program_decodes_the_same),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
