/*
 * frame_state: runs instructions on symbols, to learn what they do to the stack. Each value is in
 * terms of the registers as they were where the run began.
 */
#pragma once

#include "common/arch/arch.h"

enum {
	WORD = 8,
	MOST_SLOTS = 16,
};

struct frame_value {
	int32_t offset;
	uint8_t base;
	enum __attribute__((packed)) {
		VALUE_UNKNOWN,
		VALUE_NUMBER, /* offset */
		VALUE_SUM,    /* base + offset */
		VALUE_LOADED, /* the word that was at base + offset */
	} kind;
};

struct frame_state {
	struct frame_value registers[MOST_REGISTERS];
	struct {
		struct frame_value address, value;
	} slots[MOST_SLOTS]; /* the words that were stored */
	uint8_t slot_count;
	struct frame_value at_call; /* the stack pointer at the last call, if there was one */
};

static inline bool frame_values_equal(struct frame_value a, struct frame_value b)
{
	return a.kind == b.kind && a.base == b.base && a.offset == b.offset;
}

static inline struct frame_value frame_value_of(uint8_t reg)
{
	return (struct frame_value){ .base = reg, .kind = VALUE_SUM };
}

void frame_state_init(struct frame_state *state);
/* Steps over a call, as one that returns. */
void frame_state_run(struct frame_state *state, const struct arch *arch,
		     const struct instruction *instruction);
struct frame_value frame_state_load(const struct frame_state *state, struct frame_value address);
