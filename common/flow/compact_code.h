/*
 * compact_code: instructions kept as their bytes, in a tenth of the memory, and decoded again one
 * at a time. For the graph of a function of which only a few places will be looked at.
 */
#pragma once

#include "common/flow/sweep.h"

struct compact_code;

/*
 * `instructions` are those swept from `pieces`, and unchanged but for calls that never return.
 * NULL if they have a gap. The caller frees it with free().
 */
struct compact_code *compact_code_create(const struct arch *arch,
					 const instruction_vector *instructions,
					 const code_piece_vector *pieces);
struct instruction compact_code_decode(const struct compact_code *code, uint32_t index);
/* The index of the instruction that starts at `address`, or NO_ID. */
uint32_t compact_code_find(const struct compact_code *code, uint64_t address);
