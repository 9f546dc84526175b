#include "common/arch/registers.h"

enum {
	SAMPLED_IP = REGISTER_COUNT,
	SAMPLED_FLAGS,
	UNUSED
};

void sampled_registers(const void *words, uint64_t mask, struct registers *ret)
{
	/* enum perf_event_x86_regs, which other architectures' headers lack. */
	static const uint8_t meanings[] = {
		RAX,	       RBX,    RCX,    RDX,    RSI,    RDI,    RBP,    RSP, SAMPLED_IP,
		SAMPLED_FLAGS, UNUSED, UNUSED, UNUSED, UNUSED, UNUSED, UNUSED, R8,  R9,
		R10,	       R11,    R12,    R13,    R14,    R15,
	};

	ret->known = 0;
	ret->flags_known = false;
	ret->ip = 0;
	mask = words ? mask & (BIT(ARRAY_SIZE(meanings)) - 1) : 0;
	for (size_t word = 0; mask; mask &= mask - 1, word++) {
		uint8_t meaning = meanings[__builtin_ctzll(mask)];

		if (is_register(meaning)) {
			ret->values[meaning] = word_at(words, word);
			ret->known |= BIT(meaning);
		} else if (meaning == SAMPLED_FLAGS) {
			ret->flags = word_at(words, word);
			ret->flags_known = true;
		} else if (meaning == SAMPLED_IP) {
			ret->ip = word_at(words, word);
		}
	}
}
