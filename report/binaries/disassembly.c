#include "report/binaries/disassembly.h"

#include <Zydis/Zydis.h>
#include <capstone/capstone.h>
#include <string.h>

struct disassembler {
	csh capstone;
};

struct disassembler *disassembler_create(void)
{
	struct disassembler *disassembler = NEW(struct disassembler);

	if (cs_open(CS_ARCH_X86, CS_MODE_64, &disassembler->capstone) == CS_ERR_OK)
		cs_option(disassembler->capstone, CS_OPT_SYNTAX, CS_OPT_SYNTAX_ATT);
	return disassembler;
}

void disassembler_destroy(struct disassembler *disassembler)
{
	if (disassembler)
		cs_close(&disassembler->capstone);
	free(disassembler);
}

static char *joined(const char *mnemonic, int length, const char *operands)
{
	return *operands ? must_format("%-7.*s %s", length, mnemonic, operands)
			 : must_strndup(mnemonic, length);
}

/* Capstone 4 doesn't know the AVX-512 mask instructions, among others. */
static char *text_from_zydis(const void *code, size_t size, uint64_t address)
{
	ZydisDisassembledInstruction decoded;

	if (!ZYAN_SUCCESS(
		    ZydisDisassembleATT(ZYDIS_MACHINE_MODE_LONG_64, address, code, size, &decoded)))
		return must_strdup("(bad)");
	size_t length = strcspn(decoded.text, " ");

	return joined(decoded.text, length, decoded.text + length + (decoded.text[length] == ' '));
}

char *disassembler_text(struct disassembler *disassembler, const void *code, size_t size,
			uint64_t address)
{
	cs_insn *decoded = NULL;
	size_t count = cs_disasm(disassembler->capstone, code, size, address, 1, &decoded);
	char *text = count && decoded->size == size
			     ? joined(decoded->mnemonic, strlen(decoded->mnemonic), decoded->op_str)
			     : text_from_zydis(code, size, address);

	if (count)
		cs_free(decoded, count);
	return text;
}
