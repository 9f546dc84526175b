/*
 * frame_rule: how to find the caller's frame from one address, as an unwind table's entry says.
 * libdw can tell too, but allocates for any register that a table names: gigabytes, if it is
 * damaged.
 */
#pragma once

#include "common/binary/frame_table.h"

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

/* The frame address (CFA) is the stack pointer as it was before the call. */
struct frame_rule {
	uint8_t kind;  /* enum frame_rule_kind */
	uint8_t base;  /* the frame address is this register plus `offset`... */
	bool indirect; /* ...or else the word there, plus `addend` */
	int32_t offset;
	int32_t addend;
	struct saved_register return_address;
	struct saved_register preserved[MOST_PRESERVED]; /* in the order of struct arch */
};

/* Runs the entry's instructions up to `address`. FRAME_UNKNOWN if they are malformed. */
struct frame_rule frame_rule_from_entry(const struct arch *arch, const struct frame_entry *entry,
					uint64_t address);
/* For code that has saved nothing, and pushed so many bytes since it was called. */
struct frame_rule frame_rule_of_stub(const struct arch *arch, int pushed);
