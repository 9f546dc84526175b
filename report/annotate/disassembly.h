/* disassembly: instructions as text, in AT&T syntax. */
#pragma once

#include "common/binary/binary.h"

struct disassembler;

struct disassembler *disassembler_create(void);
void disassembler_destroy(struct disassembler *disassembler);
DEFINE_CLEANUP(struct disassembler, disassembler_destroy)

/* The caller frees the text. */
char *disassembler_text(struct disassembler *disassembler, const struct binary *binary,
			const struct instruction *instruction);
