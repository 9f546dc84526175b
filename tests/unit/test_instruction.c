#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <inttypes.h>

#include "common/arch/x86_64/x86_64.h"
#include "tests/support/tiny_elf.h"
#include "tests/support/unit.h"

enum {
	NONE = 0,
	LOAD = ACCESS_LOAD,
	STORE = ACCESS_STORE,
	BOTH = LOAD | STORE,
	ADDRESS = 0x4000,
};

struct access_case {
	const char *text;
	const char *code;
	size_t length;
	uint8_t access;
	uint8_t size;
	uint8_t base;
	uint8_t flags;
};

static const struct access_case access_cases[] = {
	{ "mov rax, [rdi]", CODE("\x48\x8b\x07"), LOAD, 8, RDI, 0 },
	{ "mov [rdi], eax", CODE("\x89\x07"), STORE, 4, RDI, 0 },
	{ "movzx eax, byte [r12]", CODE("\x41\x0f\xb6\x04\x24"), LOAD, 1, R12, 0 },
	{ "add rax, [rbx]", CODE("\x48\x03\x03"), LOAD, 8, RBX, 0 },
	{ "add [rbx], rax", CODE("\x48\x01\x03"), BOTH, 8, RBX, 0 },
	{ "inc word [rcx]", CODE("\x66\xff\x01"), BOTH, 2, RCX, 0 },
	{ "xchg [rdx], eax", CODE("\x87\x02"), BOTH, 4, RDX, 0 },
	{ "cmp [rsi], eax", CODE("\x39\x06"), LOAD, 4, RSI, 0 },
	{ "cmove rax, [rdi]", CODE("\x48\x0f\x44\x07"), LOAD, 8, RDI, 0 },
	{ "mov rax, [rsp]", CODE("\x48\x8b\x04\x24"), LOAD, 8, RSP, 0 },
	{ "jmp [rax]", CODE("\xff\x20"), LOAD, 8, RAX, 0 },
	{ "fstp tword [rdi]", CODE("\xdb\x3f"), STORE, 10, RDI, 0 },

	/* Capstone 4 has the direction of these wrong. */
	{ "movups [rdi], xmm0", CODE("\x0f\x11\x07"), STORE, 16, RDI, 0 },
	{ "movups xmm0, [rdi]", CODE("\x0f\x10\x07"), LOAD, 16, RDI, 0 },
	{ "vmovdqu [rdi], ymm0", CODE("\xc5\xfe\x7f\x07"), STORE, 32, RDI, 0 },
	{ "vmovdqu ymm0, [rsi]", CODE("\xc5\xfe\x6f\x06"), LOAD, 32, RSI, 0 },
	{ "movq [rdi], xmm0", CODE("\x66\x0f\xd6\x07"), STORE, 8, RDI, 0 },
	{ "setg [rdi]", CODE("\x0f\x9f\x07"), STORE, 1, RDI, 0 },
	{ "lock cmpxchg [rdi], edx", CODE("\xf0\x0f\xb1\x17"), BOTH, 4, RDI, INSTRUCTION_LOCKED },
	{ "lock xadd [rdi], rax", CODE("\xf0\x48\x0f\xc1\x07"), BOTH, 8, RDI, INSTRUCTION_LOCKED },
	{ "test [rdi], eax", CODE("\x85\x07"), LOAD, 4, RDI, 0 },
	{ "test byte [rdi], 1", CODE("\xf6\x07\x01"), LOAD, 1, RDI, 0 },

	/* And it can't decode these. */
	{ "kmovd eax, k0", CODE("\xc5\xfb\x93\xc0"), NONE, 0, 0, 0 },
	{ "kmovd [rdi], k1", CODE("\xc4\xe1\xf9\x91\x0f"), STORE, 4, RDI, 0 },
	{ "vptestnmb k0, ymm17, ymm17", CODE("\x62\xb2\x76\x20\x26\xc1"), NONE, 0, 0, 0 },
	{ "vptestnmb k0, ymm17, [rdi]", CODE("\x62\xf2\x76\x20\x26\x07"), LOAD, 32, RDI, 0 },
	{ "vmovdqu8 [rax]{k1}, ymm16", CODE("\x62\xe1\x7f\x29\x7f\x00"), STORE, 32, RAX, 0 },

	{ "lea rax, [rdi+8]", CODE("\x48\x8d\x47\x08"), NONE, 0, 0, 0 },
	{ "nop dword [rax+rax]", CODE("\x0f\x1f\x44\x00\x00"), NONE, 0, 0, 0 },
	{ "endbr64", CODE("\xf3\x0f\x1e\xfa"), NONE, 0, 0, 0 },
	{ "prefetcht0 [rdi]", CODE("\x0f\x18\x0f"), NONE, 0, 0, 0 },
	{ "prefetchw [rdi]", CODE("\x0f\x0d\x0f"), NONE, 0, 0, 0 },

	{ "push rbx", CODE("\x53"), STORE, 8, RSP, INSTRUCTION_STACK_ACCESS },
	{ "pop rbx", CODE("\x5b"), LOAD, 8, RSP, INSTRUCTION_STACK_ACCESS },
	{ "call .+5", CODE("\xe8\0\0\0\0"), STORE, 8, RSP, INSTRUCTION_STACK_ACCESS },
	{ "ret", CODE("\xc3"), LOAD, 8, RSP, INSTRUCTION_STACK_ACCESS },
	{ "leave", CODE("\xc9"), LOAD, 8, RBP, INSTRUCTION_STACK_ACCESS },
	{ "push [rdi]", CODE("\xff\x37"), LOAD, 8, RDI, 0 },
	{ "call [rax]", CODE("\xff\x10"), LOAD, 8, RAX, 0 },

	{ "rep stosq", CODE("\xf3\x48\xab"), STORE, 8, RDI, INSTRUCTION_REPEATS },
	{ "rep movsb", CODE("\xf3\xa4"), BOTH, 1, RSI, INSTRUCTION_REPEATS },
	{ "repne scasb", CODE("\xf2\xae"), LOAD, 1, RDI, INSTRUCTION_REPEATS },
	{ "lodsd", CODE("\xad"), LOAD, 4, RSI, 0 },
	{ "rep ret", CODE("\xf3\xc3"), LOAD, 8, RSP, INSTRUCTION_STACK_ACCESS },
};

static struct instruction decode(const void *code, size_t length)
{
	struct instruction instruction;

	assert_true(x86_decode(code, length, ADDRESS, &instruction));
	assert_int_equal(instruction.length, length);
	return instruction;
}

TEST(accesses_have_their_direction_size_and_base)
{
	for (size_t i = 0; i < ARRAY_SIZE(access_cases); i++) {
		const struct access_case *wanted = &access_cases[i];
		struct instruction got = decode(wanted->code, wanted->length);
		unsigned flags = got.flags & (INSTRUCTION_REPEATS | INSTRUCTION_STACK_ACCESS |
					      INSTRUCTION_LOCKED);

		if (got.access != wanted->access || flags != wanted->flags ||
		    (got.access &&
		     (got.memory.size != wanted->size || got.memory.base != wanted->base)))
			fail_msg("%s: access %d, size %d, base %d, flags %u", wanted->text,
				 got.access, got.memory.size, got.memory.base, flags);
	}
}

TEST(addresses_are_taken_apart)
{
	struct memory_operand indexed = decode(CODE("\x4a\x8b\x44\xcb\xf0")).memory;
	struct memory_operand global = decode(CODE("\xc6\x05\x10\0\0\0\x01")).memory;
	struct memory_operand canary = decode(CODE("\x64\x48\x8b\x04\x25\x28\0\0\0")).memory;
	struct memory_operand compressed = decode(CODE("\x62\xe1\xfe\x48\x6f\x47\x01")).memory;
	struct instruction copy = decode(CODE("\xf3\xa4"));

	assert_int_equal(indexed.base, RBX); /* [rbx+r9*8-16] */
	assert_int_equal(indexed.index, R9);
	assert_int_equal(indexed.scale, 8);
	assert_int_equal(indexed.displacement, -16);
	assert_int_equal(global.form, ADDRESS_IN_BINARY);
	assert_int_equal(global.displacement, ADDRESS + 7 + 0x10);
	assert_int_equal(canary.form, ADDRESS_IN_THREAD);
	assert_int_equal(canary.displacement, 0x28);
	assert_int_equal(compressed.displacement, 64); /* AVX-512 counts in whole vectors */
	assert_int_equal(copy.memory.base, RSI);
	assert_int_equal(copy.store_base, RDI);
}

TEST(hidden_and_partial_writes_count)
{
	assert_int_equal(decode(CODE("\xb4\x01")).written, BIT(RAX));		     /* mov ah, 1 */
	assert_int_equal(decode(CODE("\x48\xf7\x37")).written, BIT(RAX) | BIT(RDX)); /* div [rdi] */
	assert_int_equal(decode(CODE("\xf0\x0f\xb1\x17")).written, BIT(RAX));	     /* cmpxchg */
	assert_int_equal(decode(CODE("\xc5\xfb\x93\xc8")).written, BIT(RCX));	     /* kmovd */
	assert_int_equal(decode(CODE("\xf3\xa4")).written, BIT(RSI) | BIT(RDI) | BIT(RCX));
	assert_int_equal(decode(CODE("\x85\x07")).written, 0); /* test */
}

TEST(invalid_and_unfinished_code_is_refused)
{
	struct instruction instruction;

	assert_false(x86_decode(CODE("\x06"), ADDRESS, &instruction));
	assert_false(x86_decode(CODE("\x48\x8b"), ADDRESS, &instruction));
	assert_false(x86_decode(CODE(""), ADDRESS, &instruction));
}

static void read_objdump_boundaries(const char *path, u64_vector *boundaries)
{
	AUTO_FREE char *command =
		must_format("objdump -d -z -j .text --no-show-raw-insn '%s'", path);
	FILE *listing = popen(command, "re");
	AUTO_FREE char *line = NULL;
	size_t capacity = 0;

	assert_non_null(listing);
	while (getline(&line, &capacity, listing) > 0) {
		char *rest;
		uint64_t address = strtoull(line, &rest, 16);

		if (!strncmp(rest, ":\t", 2))
			vector_push(boundaries, address);
	}
	assert_int_equal(pclose(listing), 0);
}

/* objdump shows a wait and the x87 instruction behind it as one; the CPU runs them as two. */
static bool is_wait(uint8_t opcode)
{
	return opcode == 0x9b;
}

TEST(every_boundary_in_libc_is_where_objdump_has_it)
{
	AUTO_VECTOR u64_vector boundaries = { 0 };
	Dl_info libc;
	uint64_t start;

	assert_true(dladdr(gnu_get_libc_version(), &libc));
	AUTO(elf_file_destroy_at) struct elf_file *file = elf_file_open(libc.dli_fname, ELF_MAPPED);
	struct cursor text = elf_file_section_bytes(file, ".text", &start);

	read_objdump_boundaries(libc.dli_fname, &boundaries);
	assert_true(boundaries.count > 100000);
	vector_each(boundary, &boundaries) {
		uint64_t address = start + cursor_position(&text);
		struct instruction instruction;

		if (address < *boundary && is_wait(text.at[-1]) &&
		    x86_decode(text.at, cursor_left(&text), address, &instruction)) {
			cursor_bytes(&text, instruction.length);
			address += instruction.length;
		}
		assert_int_equal(address, *boundary);
		if (!x86_decode(text.at, cursor_left(&text), address, &instruction))
			fail_msg("cannot decode at %#" PRIx64, address);
		cursor_bytes(&text, instruction.length);
	}
	assert_int_equal(cursor_left(&text), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(accesses_have_their_direction_size_and_base),
		cmocka_unit_test(addresses_are_taken_apart),
		cmocka_unit_test(hidden_and_partial_writes_count),
		cmocka_unit_test(invalid_and_unfinished_code_is_refused),
		cmocka_unit_test(every_boundary_in_libc_is_where_objdump_has_it),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
