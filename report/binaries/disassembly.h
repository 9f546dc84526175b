/* disassembly: instructions as text, in AT&T syntax. */
#pragma once

#include "common/base/error.h"

struct disassembler;

struct disassembler *disassembler_create(void);
void disassembler_destroy(struct disassembler *disassembler);
DEFINE_CLEANUP(struct disassembler, disassembler_destroy)

/* `code` is one whole instruction. The caller frees the text. */
char *disassembler_text(struct disassembler *disassembler, const void *code, size_t size,
			uint64_t address);
