#include "common/arch/registers.h"

#include "common/base/cursor.h"

void registers_read(const struct perf_registers *perf, const void *words, uint64_t mask,
		    struct registers *ret)
{
	ret->known = 0;
	ret->flags_known = false;
	ret->has_wide_addresses = perf->has_wide_addresses;
	ret->ip = 0;
	mask = words ? mask & (BIT(perf->count) - 1) : 0;
	for (size_t word = 0; mask; mask &= mask - 1, word++) {
		uint8_t meaning = perf->meanings[__builtin_ctzll(mask)];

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

uint64_t registers_address(const struct registers *registers, struct memory_operand operand)
{
	if ((BIT(operand.base) | BIT(operand.index)) & ~(registers->known | BIT(OPERAND_NONE)))
		return 0;
	uint64_t index = is_register(operand.index) ? registers->values[operand.index] : 0;

	return operand.displacement +
	       (is_register(operand.base) ? registers->values[operand.base] : 0) +
	       extended(index, operand.index_extension) * operand.scale;
}
