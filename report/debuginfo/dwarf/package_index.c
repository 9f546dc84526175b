/* See "Format of the CU and TU Index Sections", section 7.3.5.3 of DWARF 5. */
#include "report/debuginfo/dwarf/package_index.h"

enum {
	MOST_COLUMNS = 8,
	SLOT_SIZE = 12, /* an id in one table, and a row in the next */
};

bool package_index_read(struct cursor section, struct package_index *ret)
{
	ret->version = cursor_u16(&section);
	cursor_u16(&section);
	ret->columns = cursor_u32(&section);
	ret->units = cursor_u32(&section);
	ret->slots = cursor_u32(&section);
	ret->tables = section;
	cursor_bytes(&section, (uint64_t)SLOT_SIZE * ret->slots);
	/* A row of section kinds, the rows of offsets, and those of sizes. */
	cursor_bytes(&section, 4 * (uint64_t)ret->columns * (1 + 2 * (uint64_t)ret->units));
	return !section.failed && (ret->version == 2 || ret->version == 5) &&
	       ret->columns <= MOST_COLUMNS && !(ret->slots & (ret->slots - (uint64_t)1));
}

static uint64_t number_at(const struct package_index *index, uint64_t offset, size_t size)
{
	struct cursor tables = index->tables;

	cursor_bytes(&tables, offset);
	return cursor_uint(&tables, size);
}

uint32_t package_index_find(const struct package_index *index, uint64_t id)
{
	for (uint64_t probe = 0; probe < index->slots; probe++) {
		uint64_t slot = (id + probe * (id >> 32 | 1)) % index->slots;
		uint32_t row = number_at(index, 8 * (uint64_t)index->slots + 4 * slot, 4);

		if (!row || number_at(index, 8 * slot, 8) == id)
			return row <= index->units ? row : 0;
	}
	return 0;
}

static uint32_t cell_at(const struct package_index *index, uint64_t row, uint32_t column)
{
	return number_at(
		index, (uint64_t)SLOT_SIZE * index->slots + 4 * (row * index->columns + column), 4);
}

struct contribution package_index_at(const struct package_index *index, uint32_t row,
				     uint32_t column)
{
	/* By DW_SECT_*, for version 2 and for version 5. */
	static const char *const sections[][2] = {
		[1] = { ".debug_info.dwo", ".debug_info.dwo" },
		[3] = { ".debug_abbrev.dwo", ".debug_abbrev.dwo" },
		[4] = { ".debug_line.dwo", ".debug_line.dwo" },
		[5] = { ".debug_loc.dwo", ".debug_loclists.dwo" },
		[6] = { ".debug_str_offsets.dwo", ".debug_str_offsets.dwo" },
		[8] = { NULL, ".debug_rnglists.dwo" },
	};
	uint32_t kind = cell_at(index, 0, column);

	return (struct contribution){
		kind < ARRAY_SIZE(sections) ? sections[kind][index->version == 5] : NULL,
		cell_at(index, row, column),
		cell_at(index, (uint64_t)index->units + row, column),
	};
}
