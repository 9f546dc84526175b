#include "report/debuginfo/dwarf/address_ranges.h"

#include "report/debuginfo/dwarf/forms.h"

static void read_set(struct cursor set, size_t offset_size, unit_range_vector *ranges)
{
	uint16_t version = cursor_u16(&set);
	uint64_t unit = cursor_uint(&set, offset_size);
	size_t address_size = cursor_u8(&set), segment_size = cursor_u8(&set);

	if (version != 2 || segment_size || (address_size != 4 && address_size != 8))
		return;
	cursor_bytes(&set, -cursor_position(&set) % (2 * address_size));
	/* Two zeros end the list, but a linker also leaves them for code that it dropped. */
	while (cursor_left(&set) >= 2 * address_size) {
		uint64_t start = cursor_uint(&set, address_size),
			 end = start + cursor_uint(&set, address_size);

		if (!address_is_tombstone(start) && start < end)
			vector_push(ranges, { unit, start, end });
	}
}

void address_ranges_read(struct cursor section, unit_range_vector *ranges)
{
	while (cursor_left(&section)) {
		size_t offset_size;
		struct cursor set = take_contribution(&section, &offset_size);

		read_set(set, offset_size, ranges);
	}
}
