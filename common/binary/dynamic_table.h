/*
 * dynamic_table: the symbols and relocations that the loader finds through PT_DYNAMIC, for a file
 * that has lost its section headers. The results are NULL if absent, and last as long as the file.
 */
#pragma once

#include "common/binary/elf_file.h"

/* A symbol table with its strings. */
struct symbol_data {
	Elf_Data *symbols;
	Elf_Data *names;
};

struct symbol_data dynamic_table_symbols(const struct elf_file *file);
/* Only those with addends. */
Elf_Data *dynamic_table_relocations(const struct elf_file *file, bool for_plt);
