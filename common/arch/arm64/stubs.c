/* PLT stubs: "adrp x16, slot; ldr x17, [x16, :lo12:slot]; add x16, x16, :lo12:slot; br x17". */
#include "common/arch/arm64/arm64.h"

enum {
	NOP = 0xd503201f,
	SAVE_OF_HEADER = 0xa9bf7bf0, /* stp x16, x30, [sp, #-16]! */
	HEADER_SIZE = 32,
};

bool arm64_read_stub(struct cursor *plt, uint64_t start, struct plt_stub *ret)
{
	struct instruction at;
	struct effects effects;
	uint64_t page = 0;

	*ret = (struct plt_stub){ .start = start + cursor_position(plt), .number = UINT64_MAX };
	while (arm64_decode(plt->at, cursor_left(plt), start + cursor_position(plt), &at) &&
	       cursor_bytes(plt, at.length)) {
		ret->end = instruction_end(&at);
		if (first_effect(&at, &effects).kind == EFFECT_ADDRESS)
			page = effects.accesses->place.displacement;
		else if (at.access == ACCESS_LOAD && page)
			ret->slot = page + at.memory.displacement;
		if ((at.encoding == NOP || at.flow == FLOW_STOP) && ret->start == at.address)
			ret->start = ret->end;
		else if (!instruction_falls_through(&at))
			return true;
	}
	return false;
}

int arm64_pushed_by_stub(struct cursor plt, uint64_t start, uint64_t address)
{
	while (address - start < HEADER_SIZE && start + cursor_position(&plt) < address &&
	       !plt.failed)
		if (cursor_u32(&plt) == SAVE_OF_HEADER)
			return 2 * WORD;
	return 0;
}
