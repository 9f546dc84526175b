/* forms: encodings that several sections share. See "Data Representation", chapter 7 of DWARF 5. */
#pragma once

#include "common/base/cursor.h"

enum {
	FORM_SIZE_VARIES = -1
};

/* What a unit's header decides. */
struct form_sizes {
	uint8_t offset;
	uint8_t address;
	uint8_t reference; /* DW_FORM_ref_addr, which is as long as an address in DWARF 2 */
};

/* Linkers leave the code that they dropped at address 0 or 1, or at -1 or -2. */
static inline bool address_is_tombstone(uint64_t address)
{
	return address + 2 < 4;
}

/*
 * What a unit has in a section: it starts at its length, and stands after that. It is cut short
 * if the section is, which fails `section`. Sets `*offset_size` to 4, or to 8 for 64-bit DWARF.
 */
struct cursor take_contribution(struct cursor *section, size_t *offset_size);
/* In bytes. An unknown form varies too. */
int form_size(uint64_t form, struct form_sizes sizes);
/* An unknown form fails the cursor. */
void form_skip(struct cursor *in, uint64_t form, struct form_sizes sizes);
