#include "common/arch/x86_64/x86_64.h"

#include <capstone/capstone.h>
#include <elf.h>

/* enum perf_event_x86_regs, which other architectures' headers lack. The gap is the segments. */
static const uint8_t perf_meanings[] = {
	/* clang-format off */
	RAX, RBX, RCX, RDX, RSI, RDI, RBP, RSP, SAMPLED_IP, SAMPLED_FLAGS,
	[10 ... 15] = SAMPLED_UNUSED, R8, R9, R10, R11, R12, R13, R14, R15,
	/* clang-format on */
};

/* Where each of those lies in struct user_regs_struct. */
static const uint8_t traced_words[] = { 10, 5,	11, 12, 13, 14, 4, 19, 16, 18, 17, 20,
					23, 24, 25, 26, 9,  8,	7, 6,  3,  2,  1,  0 };

static const struct traced_registers traced = {
	.count = 27,
	.of_perf_bit = traced_words,
	.ip = 16,
	.stack_pointer = 19,
	.flags = 18,
	.call_made = 15, /* orig_rax */
	.call_to_make = 10,
	.call_result = 10,
	.call_arguments = { 14, 13, 12, 7, 9, 8 },
	.call_instruction = "\x0f\x05",
	.call_length = 2,
};

static const struct convention system_v = {
	.arguments = { 6, { RDI, RSI, RDX, RCX, R8, R9 } },
	.vector_arguments = 8,
	.result = RAX,
	.caller_saved = CALLER_SAVED_REGISTERS,
	.on_entry = CALLER_SAVED_REGISTERS & ~BIT(RAX),
};

#define GO_REGISTERS ((BIT(R15 + 1) - 1) & ~(BIT(RSP) | BIT(RBP)))

static const struct go_convention go = {
	.calls = { .arguments = { 9, { RAX, RBX, RCX, RDI, RSI, R8, R9, R10, R11 } },
		   .vector_arguments = 15,
		   .result = RAX,
		   .caller_saved = GO_REGISTERS & ~BIT(R14),
		   .on_entry = GO_REGISTERS },
	.goroutine = R14,
	.changed_by_barrier = BIT(R11),
	.changed_by_copy = BIT(RDI) | BIT(RSI),
};

static bool find_equality_test(const struct instruction *run, size_t count,
			       struct equality_test *ret)
{
	const uint8_t if_equal = CONDITION_KNOWN + 4; /* je, and after it jne */
	const struct instruction *branch = &run[count - 1], *at = branch;

	if (branch->flow != FLOW_BRANCH || (branch->condition & ~1) != if_equal)
		return false;
	while (at > run && !at->writes_flags)
		at--;
	*ret = (struct equality_test){ at - run, branch->condition == if_equal,
				       at->operation == OP_TEST || at->operation == OP_ADD };
	return (at->operation == OP_COMPARE || ret->is_with_zero) && at->width == 8;
}

static enum relocation_kind relocation_kind(uint32_t type)
{
	static const uint8_t kinds[] = {
		[R_X86_64_RELATIVE] = RELOCATION_RELATIVE,
		[R_X86_64_64] = RELOCATION_ABSOLUTE,
		[R_X86_64_JUMP_SLOT] = RELOCATION_ABSOLUTE,
		[R_X86_64_GLOB_DAT] = RELOCATION_GOT_ENTRY,
		[R_X86_64_IRELATIVE] = RELOCATION_INDIRECT,
		[R_X86_64_COPY] = RELOCATION_COPY,
		[R_X86_64_TPOFF64] = RELOCATION_THREAD_OFFSET,
		[R_X86_64_DTPMOD64] = RELOCATION_THREAD_MODULE,
	};

	return type < ARRAY_SIZE(kinds) ? kinds[type] : RELOCATION_OTHER;
}

extern const struct arch i386_arch;

const struct arch x86_64_arch = {
	.name = "x86_64",
	.elf_machine = EM_X86_64,
	.compat = &i386_arch,
	.register_count = REGISTER_COUNT,
	.perf = { perf_meanings, ARRAY_SIZE(perf_meanings), .for_blame = BIT(9),
		  .for_addresses = 0xff03ff },
	.traced = &traced,
	.convention = &system_v,
	.go_convention = &go,

	.stack_pointer = RSP,
	.frame_pointer = RBP,
	.return_column = 16,
	.pushed_by_call = 8,
	.preserved = { 6, { RBP, RBX, R12, R13, R14, R15 } },
	/* As in the kernel's struct sigcontext, which lies 40 bytes into the ucontext. */
	.signal_offset = 40,
	.signal_order = { 16,
			  { R8, R9, R10, R11, R12, R13, R14, R15, RDI, RSI, RBP, RBX, RDX, RAX, RCX,
			    RSP } },

	.signal_return = { "\x48\xc7\xc0\x0f\0\0\0\x0f\x05", 9 }, /* mov $15,%rax; syscall */

	.decode = x86_decode,
	.lift = x86_lift,
	.shortest_call = 2,
	.longest_call = 8,
	.direct_call_length = 5,
	.disassembly = { CS_ARCH_X86,
			 CS_MODE_64,
			 { CS_OPT_SYNTAX_ATT, CS_OPT_SYNTAX_INTEL },
			 x86_disassemble },

	.relocation_kind = relocation_kind,
	.read_stub = x86_read_stub,
	.pushed_by_stub = x86_pushed_by_stub,
	.find_dispatches = x86_find_dispatches,
	.find_equality_test = find_equality_test,
	.canary_offset = 0x28,

	.gather_evidence = x86_gather_evidence,
	.evidence_holds = x86_evidence_holds,
	/* Carry, parity, zero, sign and overflow. */
	.branch_flags = BIT(0) | BIT(2) | BIT(6) | BIT(7) | BIT(11),
	.resume_flag = BIT(16),
	/* Keeps the low byte, and moves bit 11 to 3 and bit 16 to 1. */
	.flag_packer = BIT(32) | BIT(32 - 8) | BIT(32 - 15),

	.run_skid_loop = x86_run_skid_loop,
	.usual_skid = TIMER_SKID_NEXT,
	.has_usual_skid = x86_has_usual_skid,

	.has_known_kernel = true,
	.see_through_thunk = x86_see_through_thunk,
};
