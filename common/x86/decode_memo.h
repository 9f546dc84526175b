/*
 * decode_memo: decodes several times as fast, by remembering what each sequence of prefixes, opcode
 * and operand bytes meant. Only the displacement and the immediate are read anew. Not thread-safe.
 */
#pragma once

#include "common/x86/instruction.h"

struct decode_memo;

/* Free it with free(). */
struct decode_memo *decode_memo_create(void);
/* Gives just what instruction_decode() does. `memo` may be NULL. */
bool decode_memo_decode(struct decode_memo *memo, const uint8_t *bytes, size_t size,
			uint64_t address, struct instruction *ret);
