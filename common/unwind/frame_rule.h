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
	FRAME_PLANTED,	   /* as FRAME_OUTERMOST, but returned to at its start, as a fiber's is */
	FRAME_SWITCHED,	   /* its caller is on another stack, to which the frame pointer leads */
	FRAME_CALLED_BACK, /* as FRAME_SWITCHED, and the rule leads past that stack's frames */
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
	uint8_t kind;		/* enum frame_rule_kind */
	uint8_t base;		/* the frame address is this register plus `offset`... */
	bool indirect;		/* ...or else the word there, plus `addend` */
	bool is_in_go;		/* which never uses the frame pointer for anything else */
	bool is_derived;	/* from the code, so that its result needs checking */
	bool may_lag;		/* see frame_entry_may_lag() */
	bool has_frame_pointer; /* which leads to its caller's, whatever `base` is */
	bool hides_one_caller;	/* the frame pointer is still its caller's own */
	bool has_extra_link;	/* before the true one, with no return address beside it */
	bool may_be_planted;	/* its call is the last thing before another function */
	uint16_t guessed_entry; /* if it rests on a guess at the function's start: how far back */
	int32_t offset;
	int32_t addend;
	struct saved_register return_address;
	struct saved_register preserved[MOST_PRESERVED]; /* in the order of struct arch */
};

static inline bool frame_rule_is_root(const struct frame_rule *rule)
{
	return rule->kind == FRAME_OUTERMOST || rule->kind == FRAME_PLANTED;
}

/* Runs the entry's instructions up to `address`. FRAME_UNKNOWN if they are malformed. */
struct frame_rule frame_rule_from_entry(const struct arch *arch, const struct frame_entry *entry,
					uint64_t address);
/*
 * Whether it may be right only at calls. For arm64, clang 14 describes a whole
 * prologue at its end, and no epilogue.
 */
bool frame_entry_may_lag(const struct arch *arch, const struct frame_entry *entry);
/* For code that has saved nothing, and pushed so many bytes since it was called. */
struct frame_rule frame_rule_of_stub(const struct arch *arch, int pushed);
/* Where the caller's frame pointer is. */
struct saved_register *frame_rule_saved_link(const struct arch *arch, struct frame_rule *rule);
/* Whether that is in memory with the return address next, which makes a frame record. */
bool frame_rule_saves_record(const struct arch *arch, struct frame_rule rule);
/* Whether the rule shows that the frame pointer points to the record. */
bool frame_rule_is_linked(const struct arch *arch, struct frame_rule rule);
