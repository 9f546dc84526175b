/*
 * Decodes several times as fast as Zydis, by remembering what each stem (prefixes, opcode and
 * operand bytes) meant. Only the displacement and the immediate are read anew.
 */
#include <pthread.h>

#include "common/arch/x86_64/x86_64.h"
#include "common/base/key_table.h"

enum {
	SLOTS = 1 << 13,
	LONGEST_STEM = 6,
};

struct slot {
	uint64_t key;
	struct instruction instruction;
	struct instruction_parts parts;
	bool is_displacement_relative;
	bool is_immediate_relative;
};

/* It changes no result, so it needs no owner but its thread. Most threads never decode. */
static _Thread_local struct slot *slots;
static pthread_key_t owner;

static void create_owner(void)
{
	pthread_key_create(&owner, free);
}

static void create_slots(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	slots = must_calloc(SLOTS, sizeof(*slots));
	pthread_once(&once, create_owner);
	pthread_setspecific(owner, slots);
}

/* No stem begins with another, so the first that matches is the instruction's. */
static uint64_t key_of(uint64_t first_bytes, size_t stem, uint64_t address)
{
	return (first_bytes & (BIT(8 * stem) - 1)) << 8 | is_kernel_address(address) << 4 | stem;
}

static struct slot *slot_of(uint64_t key)
{
	return &slots[hash_mix(0, key) % SLOTS];
}

static uint64_t read_number(const uint8_t *bytes, size_t size, bool is_signed)
{
	uint64_t number = 0, sign = is_signed ? BIT(8 * size - 1) : 0;

	while (size--)
		number = number << 8 | bytes[size];
	return (number ^ sign) - sign;
}

static void fill_in(const struct slot *slot, const uint8_t *bytes, uint64_t address,
		    struct instruction *ret)
{
	const struct instruction_parts *parts = &slot->parts;

	*ret = slot->instruction;
	ret->address = address;
	bytes += parts->stem;
	if (parts->displacement)
		ret->memory.displacement = read_number(bytes, parts->displacement, true) +
					   slot->is_displacement_relative * instruction_end(ret);
	if (parts->immediate)
		ret->immediate = read_number(bytes + parts->displacement, parts->immediate,
					     parts->is_immediate_signed) +
				 slot->is_immediate_relative * instruction_end(ret);
}

static void remember(const uint8_t *bytes, const struct instruction *decoded,
		     struct instruction_parts parts)
{
	struct slot slot = { .key = key_of(word_at(bytes, 0), parts.stem, decoded->address),
			     .instruction = *decoded,
			     .parts = parts };
	struct instruction absolute;

	fill_in(&slot, bytes, decoded->address, &absolute);
	slot.is_displacement_relative =
		absolute.memory.displacement != decoded->memory.displacement;
	slot.is_immediate_relative = absolute.immediate != decoded->immediate;
	*slot_of(slot.key) = slot;
}

bool x86_decode(const void *bytes, size_t size, uint64_t address, struct instruction *ret)
{
	struct instruction_parts parts;

	if (size < sizeof(uint64_t))
		return x86_decode_parts(bytes, size, address, ret, &parts);
	if (!slots)
		create_slots();
	for (size_t stem = 1; stem <= LONGEST_STEM; stem++) {
		uint64_t key = key_of(word_at(bytes, 0), stem, address);
		const struct slot *slot = slot_of(key);

		if (slot->key == key && slot->instruction.length <= size) {
			fill_in(slot, bytes, address, ret);
			return true;
		}
	}
	if (!x86_decode_parts(bytes, size, address, ret, &parts))
		return false;
	if (parts.stem && parts.stem <= LONGEST_STEM)
		remember(bytes, ret, parts);
	return true;
}
