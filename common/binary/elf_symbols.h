/* elf_symbols: reads an ELF file's symbol tables. */
#pragma once

#include "common/binary/dynamic_table.h"
#include "common/binary/symbol_table.h"

enum symbol_kind {
	SYMBOLS_OF_CODE,
	SYMBOLS_OF_DATA,
};

/* `section` may be NULL. */
struct symbol_data elf_symbols_of_section(const struct elf_file *file, Elf_Scn *section);
struct symbol_data elf_symbols_named(const struct elf_file *file, const char *name);
/* "" if it has none. */
const char *elf_symbol_name(struct symbol_data data, const GElf_Sym *symbol);
/* Adds the symbols of section `name`; .dynsym needs no section header. False if there is none. */
bool elf_symbols_read(const struct elf_file *file, const char *name, enum symbol_kind kind,
		      struct symbol_table *table);
/* Adds a nameless symbol for each function in .eh_frame, which stripping leaves alone. */
void elf_symbols_read_extents(const struct elf_file *file, struct symbol_table *table);
/* The first symbol in .symtab that is called `name`. */
bool elf_symbol_find(const struct elf_file *file, const char *name, GElf_Sym *ret);
/* Its value, or 0. */
uint64_t elf_symbol_value(const struct elf_file *file, const char *name);
bool elf_dynamic_symbol_find(const struct elf_file *file, const char *name, GElf_Sym *ret);
