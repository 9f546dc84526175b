#include "report/annotate/disassembly.h"

#include <Zydis/Zydis.h>
#include <capstone/capstone.h>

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
static char *text_from_zydis(const uint8_t *code, const struct instruction *instruction)
{
	ZydisDisassembledInstruction decoded;

	if (!ZYAN_SUCCESS(ZydisDisassembleATT(ZYDIS_MACHINE_MODE_LONG_64, instruction->address,
					      code, instruction->length, &decoded)))
		return must_strdup("(bad)");
	size_t length = strcspn(decoded.text, " ");

	return joined(decoded.text, length, decoded.text + length + (decoded.text[length] == ' '));
}

char *disassembler_text(struct disassembler *disassembler, const struct binary *binary,
			const struct instruction *instruction)
{
	uint8_t code[MAX_INSTRUCTION_LENGTH];
	cs_insn *decoded = NULL;

	if (!binary_read_code(binary, instruction->address, code, instruction->length))
		return must_strdup("(bad)");
	size_t count = cs_disasm(disassembler->capstone, code, instruction->length,
				 instruction->address, 1, &decoded);
	char *text = count && decoded->size == instruction->length
			     ? joined(decoded->mnemonic, strlen(decoded->mnemonic), decoded->op_str)
			     : text_from_zydis(code, instruction);

	if (count)
		cs_free(decoded, count);
	return text;
}
