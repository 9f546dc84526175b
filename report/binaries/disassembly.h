/* disassembly: instructions as text. */
#pragma once

#include "common/arch/arch.h"

/* Zero it but for `syntax`. */
struct disassembler {
	enum syntax syntax;
	const struct arch *arch; /* that capstone was last opened for */
	size_t capstone;
};

void disassembler_free(struct disassembler *disassembler);
/* `code` is one whole instruction. The caller frees the text. */
char *disassembler_text(struct disassembler *disassembler, const struct arch *arch,
			const void *code, size_t size, uint64_t address);
