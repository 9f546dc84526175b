/*
 * address_ranges: reads .debug_aranges, which tells where units have code without touching them.
 * It may leave units out. See "Lookup by Address", section 6.1.2 of DWARF 5.
 */
#pragma once

#include "common/base/cursor.h"
#include "common/base/vector.h"

struct unit_range {
	uint64_t unit; /* the offset of its header in .debug_info */
	uint64_t start;
	uint64_t end;
};

typedef VECTOR(struct unit_range) unit_range_vector;

/* Appends those that are not empty, and that the linker kept. */
void address_ranges_read(struct cursor section, unit_range_vector *ranges);
