/* compressed_sections: tells a decompression bomb from debug info, before anything is unpacked. */
#pragma once

#include "common/binary/elf_file.h"

/* Beyond the first few megabytes. Real files stay below ten. */
enum {
	MOST_SECTION_EXPANSION = 100
};

/* How far `stored` bytes may unpack. */
static inline uint64_t compressed_sections_allowance(uint64_t stored)
{
	return (16 << 20) + MOST_SECTION_EXPANSION * stored;
}

/* Whether they claim more than the file's size allows. `file` may be NULL. */
bool compressed_sections_are_excessive(const struct elf_file *file);
