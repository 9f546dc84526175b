/*
 * unpacked_dwarf: a debug file's DWARF, decompressed into a small ELF image for libdw to read.
 * Left to itself, libdw inflates every section in turn with zlib, which takes four times as long,
 * and version 0.188 can't read sections that are compressed with zstd.
 */
#pragma once

#include "common/binary/elf_file.h"

enum {
	UNPACKED_SLACK = 32 /* spare bytes after each section */
};

enum unpacking_need {
	UNPACK_IF_COMPRESSED,
	UNPACK_FOR_LINES, /* the same, but location lists wait for unpacked_dwarf_finish() */
	UNPACK_ALWAYS,	  /* for a copy that can be written to */
	UNPACK_PACKAGE,	  /* the sections of a .dwp file */
};

struct unpacked_dwarf {
	Elf *elf; /* NULL if there is no need, or the file is not of a kind that this handles */
	void *memory;
	size_t size;
	const char *damaged_section; /* one that could not be unpacked, or NULL */
	struct unpacking *rest;
};

struct unpacked_dwarf unpacked_dwarf_make(const struct elf_file *file, enum unpacking_need need);
/* Unpacks what was put off, if anything. Returns a section that is damaged, or NULL. */
const char *unpacked_dwarf_finish(struct unpacked_dwarf *unpacked);
void unpacked_dwarf_free(struct unpacked_dwarf *unpacked);
