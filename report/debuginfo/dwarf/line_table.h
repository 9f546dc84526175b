/*
 * line_table: what libdw leaves out of a unit's line table. It skips the MD5 of each file, and it
 * merges all sequences, so those of code that the linker dropped get mixed with live ones.
 * `table` begins at the header.
 */
#pragma once

#include "common/base/cursor.h"
#include "common/base/vector.h"

enum {
	DIGEST_SIZE = 16
};

/* It holds up to the next row. Line 0 means no line, as after the end of a sequence. */
struct line_row {
	uint64_t address;
	uint32_t file;
	uint32_t line;
	uint32_t column;
};

typedef VECTOR(struct line_row) line_row_vector;

/* Linkers leave the code that they dropped at address 0 or 1, or at -1 or -2. */
static inline bool address_is_tombstone(uint64_t address)
{
	return address + 2 < 4;
}

/* Fills an empty `rows`, in order of address. Of sequences that overlap, the first is kept. */
void line_table_read(struct cursor table, line_row_vector *rows);
/* NULL if file `index` has no digest. */
const uint8_t *line_table_digest(struct cursor table, uint64_t index);
