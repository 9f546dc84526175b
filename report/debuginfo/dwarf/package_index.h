/* package_index: the table that says which part of each section of a .dwp file is which unit's. */
#pragma once

#include "common/base/cursor.h"

struct package_index {
	uint16_t version; /* 2 for GNU's extension to DWARF 4, or 5 */
	uint32_t columns;
	uint32_t units;
	uint32_t slots;
	struct cursor tables; /* all that follows the header */
};

struct contribution {
	const char *section; /* NULL if it is of a kind that nothing here reads */
	uint32_t offset;
	uint32_t size;
};

/* False if it is damaged, or of another version. */
bool package_index_read(struct cursor section, struct package_index *ret);
/* The row of the unit with that id, from 1; or 0. */
uint32_t package_index_find(const struct package_index *index, uint64_t id);
struct contribution package_index_at(const struct package_index *index, uint32_t row,
				     uint32_t column);
