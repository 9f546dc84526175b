/*
 * arch: all that differs between architectures. A binary has one, and so has a recording.
 *
 * A port is a folder here that defines one struct arch, and a row in arch.c. It sees only bytes,
 * instructions and registers, and no other code includes its headers. Each step works without the
 * later ones, since a NULL hook means "unknown":
 *
 * 1. Registers: `perf`, the unwinding fields and `convention`. This gives stacks by .eh_frame.
 * 2. Code: `decode`, `lift` and `disassembly`. This gives annotation, and types.
 * 3. Linking: `relocation_kind` and the two hooks for PLT stubs. `find_dispatches` for switches.
 * 4. Blame: the evidence hooks and the flags, which tell apart the paths into an instruction.
 * 5. The kernel: `has_known_kernel`, once binary/kernel/ reads its tables; `see_through_thunk`.
 * 6. Sampling by ptrace: `traced`.
 * 7. Memory events from a timer: `run_skid_loop`.
 *
 * Outside this folder, debuginfo/types/convention.c needs its rules for passing structs by value.
 */
#pragma once

#include "common/arch/effect.h"
#include "common/arch/registers.h"
#include "common/arch/timer_skid.h"
#include "common/base/cursor.h"
#include "common/base/vector.h"

enum {
	MOST_PRESERVED = 11
};

struct register_list {
	uint8_t count;
	uint8_t at[MOST_REGISTERS];
};

struct convention {
	struct register_list arguments; /* for integers and pointers, in order */
	uint8_t vector_arguments;	/* how many vector registers take arguments */
	uint8_t result;
	uint64_t caller_saved; /* BIT() of each register that a call may change */
	uint64_t on_entry;     /* those in which an optimised function may get a parameter */
	uint64_t
		changed_on_the_way; /* by any call, or by what a linker may put before its callee */
	/* As in AAPCS64: a struct goes in one kind of register, or else by reference. */
	bool passes_structs_whole;
	uint8_t result_address; /* with that: the register that points to a result in memory */
};

/* Go's own. Its results come back in the registers of its arguments. */
struct go_convention {
	struct convention calls;
	uint8_t goroutine; /* the register that points to the running one */
	uint64_t scratch;  /* the BIT() of one that holds no value of the program, or 0 */
	/* Some routines of its runtime keep all registers but these. */
	uint64_t changed_by_barrier, changed_by_copy;
};

struct equality_test {
	uint32_t compare; /* the index of the instruction */
	bool jumps_if_equal;
	bool is_with_zero; /* it tests a & b, or its own result; else whether a equals b */
};

enum relocation_kind {
	RELOCATION_OTHER,
	RELOCATION_RELATIVE,	  /* the addend, which is an address in this binary */
	RELOCATION_ABSOLUTE,	  /* the symbol's address plus the addend, in data or for the PLT */
	RELOCATION_GOT_ENTRY,	  /* the symbol's address, in the GOT */
	RELOCATION_INDIRECT,	  /* what the IFUNC resolver at the addend returns */
	RELOCATION_COPY,	  /* the contents of a library's variable */
	RELOCATION_THREAD_OFFSET, /* a thread-local's distance from the thread pointer */
	RELOCATION_THREAD_MODULE, /* the first word of the pair that __tls_get_addr() takes */
	RELOCATION_THREAD_DESCRIPTOR, /* what a call turns into RELOCATION_THREAD_OFFSET's number */
};

/* A PLT stub, or the half of one that does lazy binding. */
struct plt_stub {
	uint64_t start;
	uint64_t end;
	uint64_t slot;	 /* in the GOT, through which it jumps; or 0 */
	uint64_t number; /* of its relocation in .rela.plt, if it tells; else UINT64_MAX */
};

/* An indirect jump, and a table that it may go through. */
struct dispatch {
	uint64_t table;
	uint64_t origin;    /* which offsets count from */
	uint32_t jump;	    /* the index of the instruction */
	uint8_t entry_size; /* 8 for addresses, and less for offsets */
	bool is_signed;
	int32_t scale;	/* of offsets */
	uint32_t count; /* of its entries; 0 if that is not known */
};

typedef VECTOR(struct dispatch) dispatch_vector;

/* The traces that a path must leave in the flags and registers, in the port's own terms. */
struct evidence {
	uint64_t words[4];
};

enum syntax {
	SYNTAX_USUAL,
	SYNTAX_INTEL,
	SYNTAX_COUNT,
};

struct arch {
	const char *name; /* as uname gives it */
	uint16_t elf_machine;
	bool is_32_bit;
	const struct arch *compat; /* that of the 32-bit programs that it also runs, or NULL */
	uint8_t register_count;
	struct perf_registers perf;
	const struct traced_registers *traced;
	const struct convention *convention;
	const struct go_convention *go_convention;

	/* Unwinding. A frame pointer points to the saved one, and then the return address. */
	uint8_t stack_pointer;
	uint8_t frame_pointer;
	uint8_t return_column;		/* in unwind tables; the link register, if there is one */
	uint8_t pushed_by_call;		/* bytes; 0 with a link register */
	struct register_list preserved; /* by callees, at most MOST_PRESERVED */
	bool signs_return_addresses;	/* a program may, in the bits that no address uses */
	/* Where a signal trampoline finds the interrupted registers, and after them the IP. */
	uint16_t signal_offset; /* from the stack pointer */
	struct register_list signal_order;
	struct {
		const char *bytes;
		uint8_t size;
	} signal_return; /* the code of a trampoline */

	/* For a port that can't decode: whether `code[0]`, with 3 bytes on each side, has no frame.
	 */
	bool (*is_in_thunk)(const uint8_t *code);

	/* `code` lies at `address`. False if not even the length of its instruction is known. */
	bool (*decode)(const void *code, size_t size, uint64_t address, struct instruction *ret);
	/* Adds the accesses and the effects. See arch_lift(). */
	void (*lift)(const struct instruction *instruction, struct effects *effects);
	uint8_t shortest_call, longest_call, direct_call_length;
	/* Only prep links capstone, so these are its settings, and not a call to it. */
	struct {
		int arch, mode;
		int syntaxes[SYNTAX_COUNT]; /* 0 for one that it lacks; but the usual one is always
					       there */
		/* The text of what capstone can't decode, or NULL. The caller frees it. */
		char *(*fallback)(const uint8_t *code, size_t size, uint64_t address,
				  enum syntax syntax);
	} disassembly;

	enum relocation_kind (*relocation_kind)(uint32_t type);
	/* Takes the next stub from `plt`, whose first byte lies at `start`. False at the end. */
	bool (*read_stub)(struct cursor *plt, uint64_t start, struct plt_stub *ret);
	/* How many bytes a stub has pushed when it is at `address`. */
	int (*pushed_by_stub)(struct cursor plt, uint64_t start, uint64_t address);
	/* Appends the tables that instruction `jump`, of a function's `count`, may go through. */
	void (*find_dispatches)(const struct instruction *all, size_t count, uint32_t jump,
				dispatch_vector *found);
	/* False unless the last of a straight run branches on whether two words are equal. */
	bool (*find_equality_test)(const struct instruction *run, size_t count,
				   struct equality_test *ret);
	/*
	 * An executable's thread-locals follow a header of this size at the thread pointer. With 0,
	 * they end at the thread pointer, which points to itself.
	 */
	uint8_t thread_header_size;
	int16_t canary_offset; /* from the thread pointer or the per-CPU area; 0 if it is elsewhere
				*/

	/* For a straight run of instructions, the last of which is left by its jump if `jumped`. */
	struct evidence (*gather_evidence)(const struct instruction *path, size_t length,
					   bool jumped);
	/* False only if the registers contradict it. */
	bool (*evidence_holds)(const struct evidence *evidence, const struct registers *registers);
	uint32_t branch_flags; /* the bits of the flags register that the evidence is about */
	uint32_t resume_flag;  /* set while an instruction that faulted waits to run again */
	uint64_t flag_packer;  /* see arch_pack_flags() */

	/*
	 * Only for the host: follows `steps` links, at least one. No other instruction may depend
	 * on the load, nor a branch be near it, or a late tick or an emulator's would pass for a
	 * true one.
	 */
	void (*run_skid_loop)(struct skid_loop *loop, uint64_t steps);
	enum timer_skid usual_skid; /* what is assumed where it was not measured, if anything */
	/* Whether that was seen on this kind of CPU. `cpu_id` is "vendor,family,model". */
	bool (*has_usual_skid)(const char *cpu_id);

	bool watchpoint_traps_first; /* before its access, and not after */

	/* Whether the tables are understood by which the kernel rewrites its own code. */
	bool has_known_kernel;
	/* Makes a direct call or jump to one of the kernel's thunks what it stands for. */
	void (*see_through_thunk)(struct instruction *instruction, const char *callee);
};

/* These never give NULL. For an architecture that has no port, nothing is known. */
const struct arch *arch_of_machine(uint16_t elf_machine);
/* `name` is a recording's property "arch", or NULL for the first port. */
const struct arch *arch_named(const char *name);
const struct arch *arch_of_host(void);

static inline size_t arch_word_size(const struct arch *arch)
{
	return arch->is_32_bit ? 4 : 8;
}

static inline bool arch_has_link_register(const struct arch *arch)
{
	return arch->register_count && !arch->pushed_by_call;
}

static inline const struct convention *arch_convention(const struct arch *arch, bool is_go)
{
	return is_go && arch->go_convention ? &arch->go_convention->calls : arch->convention;
}

/* With no lifter, or no effect that names it, a register that is written is clobbered. */
void arch_lift(const struct arch *arch, const struct instruction *instruction, struct effects *ret);

/* Gathers the branch flags and the resume flag in one byte, by one multiplication. */
static inline uint8_t arch_pack_flags(const struct arch *arch, uint64_t flags)
{
	return (flags & (arch->branch_flags | arch->resume_flag)) * arch->flag_packer >> 32;
}
