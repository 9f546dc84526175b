/* 32-bit x86: only its registers, which give stacks by .eh_frame. */
#include <elf.h>

#include "common/arch/arch.h"

/* As DWARF numbers them. */
enum {
	EAX,
	ECX,
	EDX,
	EBX,
	ESP,
	EBP,
	ESI,
	EDI,
	EIP
};

/* enum perf_event_x86_regs */
static const uint8_t perf_meanings[] = { EAX, EBX, ECX, EDX, ESI, EDI, EBP, ESP, SAMPLED_IP };

/* mov (%esp),%reg; ret. It is how code finds its own address, and often has no unwind table. */
static bool is_thunk(const uint8_t *code)
{
	return code[0] == 0x8b && (code[1] & 0xc7) == 0x04 && code[2] == 0x24 && code[3] == 0xc3;
}

static bool is_in_thunk(const uint8_t *code)
{
	return is_thunk(code) || is_thunk(code - 3);
}

const struct arch i386_arch = {
	.name = "i686",
	.elf_machine = EM_386,
	.is_32_bit = true,
	.register_count = EIP,
	.perf = { .meanings = perf_meanings, .count = ARRAY_SIZE(perf_meanings) },
	.convention = &(const struct convention){ .caller_saved = BIT(EAX) | BIT(ECX) | BIT(EDX) },

	.stack_pointer = ESP,
	.frame_pointer = EBP,
	.return_column = EIP,
	.pushed_by_call = 4,
	.preserved = { 4, { EBP, EBX, ESI, EDI } },
	.is_in_thunk = is_in_thunk,
};
