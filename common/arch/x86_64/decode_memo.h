/*
 * decode_memo: decodes several times as fast, by remembering what each sequence of prefixes, opcode
 * and operand bytes meant. Only the displacement and the immediate are read anew.
 * Each thread has its own.
 */
#pragma once

#include "common/arch/instruction.h"

/* Gives just what instruction_decode() does. */
bool decode_memo_decode(const uint8_t *bytes, size_t size, uint64_t address,
			struct instruction *ret);
