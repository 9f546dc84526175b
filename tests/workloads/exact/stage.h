/*
 * Arranges that a case takes a page fault at one known access, and nowhere else.
 * tests/e2e/exact_cases.py describes the comments that hold the expected answers.
 */
#ifndef STAGE_H
#define STAGE_H

#include <stddef.h>

/* Keeps a function whole, under its own name and signature, even with link-time optimisation. */
#ifdef __clang__
#define APART __attribute__((noinline, used))
#else
#define APART __attribute__((noipa))
#endif

#ifdef __aarch64__
#define SCRATCH_REGISTERS "x1", "x2", "x3", "x4"
#define ALL_BUT_FRAME_POINTER                                                                      \
	"x0", SCRATCH_REGISTERS, "x5", "x6", "x7", "x8", "x9", "x10", "x11", "x12", "x13", "x14",  \
		"x15", "x16", "x17", "x18", "x19", "x20", "x21", "x22", "x23", "x24", "x25",       \
		"x26", "x27", "x28"
#define FRAME_POINTER "x30" /* stands in for x29, which the ABI reserves */
#define FIRST_ARGUMENT "+r"
#else
#define SCRATCH_REGISTERS "rax", "rcx", "rdx", "rsi"
#define ALL_BUT_FRAME_POINTER                                                                      \
	SCRATCH_REGISTERS, "rbx", "rdi", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15"
#define FRAME_POINTER "rbp"
#define FIRST_ARGUMENT "+D"
#endif

#define CASE APART
#define INLINE static inline __attribute__((always_inline))

enum {
	PAGE = 4096
};

/* For the types of globals and thread-locals, so that evicting one spares its neighbours. */
#define OWN_PAGES __attribute__((aligned(PAGE)))

#define WARM(type) ((type *)allocate(sizeof(type), 0))
#define COLD(type) ((type *)evict(WARM(type)))
#define WARM_ARRAY(type, count) ((type *)allocate((count) * sizeof(type), 0))
#define COLD_ARRAY(type, count) ((type *)evict(WARM_ARRAY(type, count)))

#ifdef __cplusplus
extern "C" {
#endif

/* Faults in the program's code, data and stack. */
void prepare_stage(void);

/* Returns zeroed memory on resident pages of its own. A page begins `boundary` bytes into it. */
void *allocate(size_t size, size_t boundary);

/*
 * Makes the next touch of the page around `address` fault, and returns `address`. Memory from
 * allocate() keeps its contents; any other is zeroed. Does nothing if EXACT_CONTROL is set.
 */
void *evict(const void *address);

/* Takes a result, so that the compiler keeps the work behind it. Clobbers registers. */
void keep(long value);

/* Makes the compiler assume that an object is read and written. */
void escape(const void *object);

#ifdef __cplusplus
}
#endif

#endif
