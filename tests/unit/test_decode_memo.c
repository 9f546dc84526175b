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
		ASSERT_SAME(source_width);
		ASSERT_SAME(keeps_sign);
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

TEST(the_encoding_alone_gives_what_zydis_knows_of_an_instruction)
{
	static const uint8_t openings[] = { 0xc4, 0xc5, 0x62, 0x0f, 0x66 };
	size_t compared = 0;

	for (uint64_t i = 1; i < 1 << 19; i++) {
		uint64_t words[] = { hash_mix(i, hash_mix(i, 1)), hash_mix(i, 2) };
		uint8_t *code = (uint8_t *)words;
		struct instruction known, guessed;

		code[0] = openings[i % sizeof(openings)];
		if (!x86_decode_unknown(code, sizeof(words), 0, &guessed))
			continue;
		assert_true(x86_decode(code, sizeof(words), 0, &known));
		compared += !(known.flags & INSTRUCTION_UNDECODED);
		AUTO_FREE char *text = x86_disassemble(code, sizeof(words), 0, SYNTAX_USUAL);

		/* Zydis knows the jumps on a mask that only Knights Corner had. */
		if (text && !strncmp(text, "jk", 2))
			continue;
		assert_int_equal(guessed.length, known.length);
		/* There are exceptions in what is old: maskmovdqu, and the system's. */
		if (code[0] == 0x0f || known.memory.base == RDI || known.written & BIT(RSP))
			continue;
		assert_int_equal(known.written & ~guessed.written, 0);
		assert_true(!known.access || instruction_may_hide_access(&guessed));
	}
	assert_true(compared > 10000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(random_bytes_decode_the_same_in_user_space_and_the_kernel),
		cmocka_unit_test(a_real_program_decodes_the_same),
		cmocka_unit_test(the_encoding_alone_gives_what_zydis_knows_of_an_instruction),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
