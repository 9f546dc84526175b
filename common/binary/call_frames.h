/* call_frames: how to find the caller's frame from any address, by .eh_frame or .debug_frame. */
#pragma once

#include <elfutils/libdw.h>

#include "common/binary/elf_file.h"
#include "common/x86/instruction.h"

enum frame_rule_kind {
	FRAME_UNKNOWN, /* no table covers the address */
	FRAME_USUAL,
	FRAME_OUTERMOST, /* a thread's first function */
	FRAME_SIGNAL,	 /* the kernel's saved registers lie at the stack pointer */
	FRAME_TOO_COMPLEX,
};

enum saved_kind {
	SAVED_LOST,
	SAVED_UNCHANGED,
	SAVED_AT_FRAME,	   /* in memory, at `offset` from the frame address */
	SAVED_AT_REGISTER, /* in memory, at `offset` from register `base` */
	SAVED_IN_REGISTER, /* in register `base` */
};

struct saved_register {
	int32_t offset;
	uint8_t kind; /* enum saved_kind */
	uint8_t base;
};

/* The registers that a callee preserves, on which its caller's rule may depend. */
enum {
	PRESERVED_COUNT = 6
};
extern const uint8_t preserved_registers[PRESERVED_COUNT];

/* The frame address is the stack pointer as it was before the call. */
struct frame_rule {
	uint8_t kind;  /* enum frame_rule_kind */
	uint8_t base;  /* the frame address is this register plus `offset`... */
	bool indirect; /* ...or else the word there, plus `addend` */
	int32_t offset;
	int32_t addend;
	struct saved_register return_address;
	struct saved_register preserved[PRESERVED_COUNT];
};

/* A zeroed one is ready for use. */
struct call_frames {
	Dwarf_CFI *eh_frame;
	Dwarf *dwarf; /* for .debug_frame */
	bool eh_frame_sought;
	bool debug_frame_sought;
};

struct binary;

struct frame_rule call_frames_rule(struct binary *binary, uint64_t address);
void call_frames_free(struct call_frames *frames);
