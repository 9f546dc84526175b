#include "report/binaries/disassembly.h"

#include <capstone/capstone.h>

void disassembler_free(struct disassembler *disassembler)
{
	if (disassembler->capstone)
		cs_close(&disassembler->capstone);
}

static void open_for(struct disassembler *disassembler, const struct arch *arch)
{
	disassembler_free(disassembler);
	disassembler->arch = arch;
	if (!cs_open(arch->disassembly.arch, arch->disassembly.mode, &disassembler->capstone))
		cs_option(disassembler->capstone, CS_OPT_SYNTAX,
			  arch->disassembly.syntaxes[disassembler->syntax]);
}

static char *joined(const char *mnemonic, int length, const char *operands)
{
	return *operands ? must_format("%-7.*s %s", length, mnemonic, operands)
			 : must_strndup(mnemonic, length);
}

static char *fallback_text(const struct disassembler *disassembler, const void *code, size_t size,
			   uint64_t address)
{
	const struct arch *arch = disassembler->arch;
	AUTO_FREE char *text =
		arch->disassembly.fallback
			? arch->disassembly.fallback(code, size, address, disassembler->syntax)
			: NULL;

	if (!text)
		return must_strdup("(bad)");
	size_t length = strcspn(text, " ");

	return joined(text, length, text + length + (text[length] == ' '));
}

char *disassembler_text(struct disassembler *disassembler, const struct arch *arch,
			const void *code, size_t size, uint64_t address)
{
	if (disassembler->arch != arch)
		open_for(disassembler, arch);
	cs_insn *decoded = NULL;
	size_t count = cs_disasm(disassembler->capstone, code, size, address, 1, &decoded);
	char *text = count && decoded->size == size
			     ? joined(decoded->mnemonic, strlen(decoded->mnemonic), decoded->op_str)
			     : fallback_text(disassembler, code, size, address);

	if (count)
		cs_free(decoded, count);
	return text;
}
