#include "common/arch/arm64/arm64.h"

#include <capstone/capstone.h>
#include <elf.h>

#define FIRST_SIXTEEN 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
#define ALL_REGISTERS FIRST_SIXTEEN, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, FP, LR, SP

/* enum perf_event_arm_regs, which has no flags. */
static const uint8_t perf_meanings[] = { ALL_REGISTERS, SAMPLED_IP };

/* struct user_pt_regs has them in the same order, and then the flags. */
static const uint8_t traced_words[] = { ALL_REGISTERS, REGISTER_COUNT };

static const struct traced_registers traced = {
	.count = REGISTER_COUNT + 2,
	.of_perf_bit = traced_words,
	.ip = REGISTER_COUNT,
	.stack_pointer = SP,
	.flags = REGISTER_COUNT + 1,
	.call_made_set = NT_ARM_SYSTEM_CALL,
	.call_to_make = X8,
	.call_result = X0,
	.call_arguments = { 0, 1, 2, 3, 4, 5 },
	.call_instruction = "\x01\0\0\xd4", /* svc #0 */
	.call_length = INSTRUCTION_SIZE,
};

#define CALLER_SAVED ((BIT(X19) - 1) | BIT(LR))

static const struct convention aapcs64 = {
	.arguments = { 8, { 0, 1, 2, 3, 4, 5, 6, 7 } },
	.vector_arguments = 8,
	.result = X0,
	.caller_saved = CALLER_SAVED,
	.on_entry = BIT(X8 + 1) - 1,
	.changed_on_the_way = BIT(X16) | BIT(X17) | BIT(LR),
	.passes_structs_whole = true,
	.result_address = X8,
};

#define GO_REGISTERS ((BIT(28) - 1) | BIT(LR))

static const struct go_convention go = {
	.calls = { .arguments = { 16, { FIRST_SIXTEEN } },
		   .vector_arguments = 16,
		   .result = X0,
		   .caller_saved = GO_REGISTERS,
		   .on_entry = GO_REGISTERS | BIT(28),
		   .changed_on_the_way = BIT(X16) | BIT(X17) | BIT(LR) },
	.goroutine = 28,
	.scratch = BIT(27),
	.changed_by_barrier = BIT(X16) | BIT(X17) | BIT(25) | BIT(27) | BIT(LR),
	.changed_by_copy = BIT(20) | BIT(21) | BIT(26) | BIT(27) | BIT(LR),
};

static enum relocation_kind relocation_kind(uint32_t type)
{
	switch (type) {
	case R_AARCH64_RELATIVE:
		return RELOCATION_RELATIVE;
	case R_AARCH64_ABS64:
	case R_AARCH64_JUMP_SLOT:
		return RELOCATION_ABSOLUTE;
	case R_AARCH64_GLOB_DAT:
		return RELOCATION_GOT_ENTRY;
	case R_AARCH64_IRELATIVE:
		return RELOCATION_INDIRECT;
	case R_AARCH64_COPY:
		return RELOCATION_COPY;
	case R_AARCH64_TLS_TPREL:
		return RELOCATION_THREAD_OFFSET;
	case R_AARCH64_TLS_DTPMOD:
		return RELOCATION_THREAD_MODULE;
	case R_AARCH64_TLSDESC:
		return RELOCATION_THREAD_DESCRIPTOR;
	default:
		return RELOCATION_OTHER;
	}
}

const struct arch arm64_arch = {
	.name = "aarch64",
	.elf_machine = EM_AARCH64,
	.register_count = REGISTER_COUNT,
	.perf = { perf_meanings, ARRAY_SIZE(perf_meanings),
		  .for_addresses = BIT(ARRAY_SIZE(perf_meanings)) - 1, .has_wide_addresses = true },
	.traced = &traced,
	.convention = &aapcs64,
	.go_convention = &go,

	.stack_pointer = SP,
	.frame_pointer = FP,
	.return_column = LR,
	.preserved = { 11, { FP, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28 } },
	.signs_return_addresses = true,
	/* In struct rt_sigframe: past a siginfo, 176 bytes of the ucontext, and fault_address. */
	.signal_offset = 128 + 176 + 8,
	.signal_order = { REGISTER_COUNT, { ALL_REGISTERS } },
	.signal_return = { "\x68\x11\x80\xd2\x01\0\0\xd4", 8 }, /* mov x8, #139; svc #0 */

	.decode = arm64_decode,
	.lift = arm64_lift,
	.shortest_call = INSTRUCTION_SIZE,
	.longest_call = INSTRUCTION_SIZE,
	.direct_call_length = INSTRUCTION_SIZE,
	.disassembly = { CS_ARCH_ARM64, CS_MODE_ARM, { CS_OPT_SYNTAX_DEFAULT }, arm64_disassemble },

	.relocation_kind = relocation_kind,
	.read_stub = arm64_read_stub,
	.pushed_by_stub = arm64_pushed_by_stub,
	.find_dispatches = arm64_find_dispatches,
	.find_equality_test = arm64_find_equality_test,
	.thread_header_size = 16,

	.gather_evidence = arm64_gather_evidence,
	.evidence_holds = arm64_evidence_holds,

	.run_skid_loop = arm64_run_skid_loop,
	.watchpoint_traps_first = true,
};
