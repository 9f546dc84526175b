/* elf_symbols: reads an ELF file's symbol tables. */
#pragma once

#include "common/binary/elf_file.h"
#include "common/binary/symbol_table.h"

enum symbol_kind {
	SYMBOLS_OF_CODE,
	SYMBOLS_OF_DATA,
};

/* Adds the symbols of section `name`. False if the file has no such section. */
bool elf_symbols_read(const struct elf_file *file, const char *name, enum symbol_kind kind,
		      struct symbol_table *table);
/* Adds a nameless symbol for each function in .eh_frame, which stripping leaves alone. */
void elf_symbols_read_extents(const struct elf_file *file, struct symbol_table *table);
/* The first symbol in .symtab that is called `name`. */
bool elf_symbol_find(const struct elf_file *file, const char *name, GElf_Sym *ret);
/* Its value, or 0. */
uint64_t elf_symbol_value(const struct elf_file *file, const char *name);
bool elf_dynamic_symbol_find(const struct elf_file *file, const char *name, GElf_Sym *ret);
