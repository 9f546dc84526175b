/* The code between a call and its callee: PLT stubs, and the kernel's thunks. */
#include "common/arch/x86_64/x86_64.h"
#include "common/base/text.h"

enum {
	PLT_SLOT_SIZE = 16
};

static bool take_instruction(struct cursor *plt, uint64_t start, struct instruction *ret)
{
	return x86_decode(plt->at, cursor_left(plt), start + cursor_position(plt), ret) &&
	       cursor_bytes(plt, ret->length);
}

/* Linkers lay out the PLT in many ways, but a stub, or half of one, always runs to a jump. */
bool x86_read_stub(struct cursor *plt, uint64_t start, struct plt_stub *ret)
{
	struct instruction at;

	*ret = (struct plt_stub){ .start = start + cursor_position(plt), .number = UINT64_MAX };
	while (take_instruction(plt, start, &at)) {
		bool is_endbr = at.length == 4 && plt->at[-4] == 0xf3;
		bool is_padding = at.flow == FLOW_STOP || (at.operation == OP_NOP && !is_endbr);

		ret->end = instruction_end(&at);
		if (at.operation == OP_PUSH && at.target == OPERAND_IMMEDIATE)
			ret->number = at.immediate;
		if (at.flow == FLOW_INDIRECT_JUMP && at.memory.form == ADDRESS_IN_BINARY)
			ret->slot = at.memory.displacement;
		if (is_padding && ret->start == at.address)
			ret->start = ret->end;
		else if (!instruction_falls_through(&at))
			return true;
	}
	return false;
}

int x86_pushed_by_stub(struct cursor plt, uint64_t start, uint64_t address)
{
	struct instruction at;
	int words = 0;

	cursor_bytes(&plt, (address - start) / PLT_SLOT_SIZE * PLT_SLOT_SIZE);
	while (take_instruction(&plt, start, &at) && at.address <= address) {
		/* The push of the GOT's second word follows that of the relocation's number. */
		if (at.operation == OP_PUSH && at.memory.form == ADDRESS_IN_BINARY)
			words = 1;
		words += at.operation == OP_PUSH && at.address < address;
	}
	return 8 * words;
}

/* "call __x86_indirect_thunk_rax" is "call *%rax", and "jmp __x86_return_thunk" is "ret". */
void x86_see_through_thunk(struct instruction *at, const char *callee)
{
	static const char *const suffixes[REGISTER_COUNT] = {
		"_rax", "_rdx", "_rcx", "_rbx", "_rsi", "_rdi", "_rbp", "_rsp",
		"_r8",	"_r9",	"_r10", "_r11", "_r12", "_r13", "_r14", "_r15",
	};

	if (at->flow == FLOW_JUMP && text_ends_with(callee, "_return_thunk")) {
		*at = instruction_blank(at->address, at->length);
		at->flow = FLOW_RETURN;
	} else if (text_starts_with(callee, "__x86_indirect_")) {
		for (unsigned reg = 0; reg < REGISTER_COUNT; reg++)
			if (text_ends_with(callee, suffixes[reg]))
				at->target = reg;
	}
}
