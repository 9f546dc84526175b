/* Registers, a stack, and then an .eh_frame: its extents, its rules, and steps by those rules. */
#include "common/arch/x86_64/x86_64.h"
#include "common/binary/elf_symbols.h"
#include "common/unwind/unwind.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/tiny_elf.h"

enum {
	STACK_SIZE = 256,
	MOST_FUNCTIONS = 16,
	MOST_ADDRESSES = 12,
	MOST_STEPS = 8,
};

static void unwind_from(struct binary *binary, struct unwinding state, uint64_t address)
{
	state.registers.ip = address;
	for (int step = 0; step < MOST_STEPS; step++) {
		struct frame_rule rule = call_frames_rule(binary, state.registers.ip);
		uint64_t before = state.registers.values[RSP];

		if (unwind_step(&state, &rule) != UNWIND_CALLER)
			return;
		/* Only a signal handler can be on another stack. */
		REQUIRE(rule.kind != FRAME_USUAL || state.registers.values[RSP] >= before);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct cursor in = cursor_over(data, size);
	struct unwinding state = { .arch = arch_named("x86_64"),
				   .registers.known = cursor_u16(&in) | BIT(RSP) };
	AUTO(symbol_table_free) struct symbol_table extents = { 0 };

	for (int reg = 0; reg < REGISTER_COUNT; reg++)
		state.registers.values[reg] = cursor_u64(&in);
	const void *stack = cursor_bytes(&in, STACK_SIZE);

	if (in.failed)
		return 0;
	AUTO_FREE void *exact_stack = must_copy(stack, STACK_SIZE);
	AUTO(binary_destroy_at)
	struct binary *binary = tiny_elf_with_section(".eh_frame", in.at, cursor_left(&in));

	state.stack = cursor_over(exact_stack, STACK_SIZE);
	state.stack_start = state.registers.values[RSP];
	elf_symbols_read_extents(binary->file, &extents);
	symbol_table_finish(&extents);
	for (size_t i = 0; i < MIN(extents.symbols.count, MOST_FUNCTIONS); i++) {
		const struct symbol *function = &extents.symbols.at[i];
		uint64_t length = function->end - function->start;

		REQUIRE(function->start < function->end);
		for (uint64_t part = 0; part < MIN(length, MOST_ADDRESSES); part++)
			unwind_from(binary, state,
				    function->start + MAX(length / MOST_ADDRESSES, 1) * part);
	}
	/* Signal frames have no extent. */
	unwind_from(binary, state, state.registers.values[RAX]);
	return 0;
}
