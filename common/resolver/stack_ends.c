#include "common/resolver/stack_ends.h"

#include "common/arch/arch.h"

void stack_ends_set(struct stack_ends *ends, uint32_t tid, struct stack_end end)
{
	struct stack_end *slot = &ends->by_tid[tid % ARRAY_SIZE(ends->by_tid)];

	__atomic_store_n(&slot->address, end.address, __ATOMIC_RELAXED);
	__atomic_store_n(&slot->word, end.word, __ATOMIC_RELAXED);
}

size_t stack_ends_bytes_needed(const struct stack_ends *ends, const struct raw_sample *sample)
{
	const struct stack_end *slot = &ends->by_tid[sample->tid % ARRAY_SIZE(ends->by_tid)];
	const struct arch *arch = arch_of_host();
	size_t size = cursor_left(&sample->user_stack);
	struct registers registers;

	registers_read(&arch->perf, sample->user_registers, sample->stream->attr.sample_regs_user,
		       &registers);
	if (sample->stream->routing != ROUTE_WAITS || !(registers.known & BIT(arch->stack_pointer)))
		return size;
	uint64_t needed = __atomic_load_n(&slot->address, __ATOMIC_RELAXED) -
			  registers.values[arch->stack_pointer];

	if (needed < sizeof(slot->word) || needed > size ||
	    word_at(sample->user_stack.at + needed - sizeof(slot->word), 0) !=
		    __atomic_load_n(&slot->word, __ATOMIC_RELAXED))
		return size;
	return needed;
}
