/* relocations: what the dynamic linker will write into a binary's GOT and data. */
#pragma once

#include "common/binary/elf_file.h"

struct relocation {
	uint64_t address;
	int64_t addend;
	const char *symbol; /* "" if it has none; lasts as long as the file */
	uint64_t symbol_value;
	bool is_defined;    /* this binary has the symbol */
	uint8_t kind;	    /* enum relocation_kind */
	uint32_t plt_index; /* its place in .rela.plt, or NO_ID */
};

typedef VECTOR(struct relocation) relocation_vector;

/* Appends them, sorted by address. Unless `with_relative`, leaves out the many plain pointers. */
void relocations_read(const struct elf_file *file, bool with_relative,
		      relocation_vector *relocations);
const struct relocation *relocations_find(const relocation_vector *relocations, uint64_t address);
