/*
 * unpacked_dwarf: a debug file's DWARF, decompressed into a small ELF image for libdw to read.
 * Left to itself, libdw inflates every section in turn with zlib, which takes four times as long,
 * and version 0.188 can't read sections that are compressed with zstd.
 */
#pragma once

#include "common/binary/elf_file.h"

struct unpacked_dwarf {
	Elf *elf; /* NULL if the file has nothing compressed, or is not of a kind that this handles
		   */
	void *memory;
	size_t size;
};

struct unpacked_dwarf unpacked_dwarf_make(const struct elf_file *file);
void unpacked_dwarf_free(struct unpacked_dwarf *unpacked);
