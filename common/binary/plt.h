/*
 * plt: names the stubs of the procedure linkage table. Linkers lay it out in many ways, so each
 * stub is decoded to see which GOT slot it uses.
 */
#pragma once

#include "common/binary/elf_file.h"
#include "common/binary/symbol_table.h"

/*
 * How many words a stub has pushed behind the return address when it is at `address`; -1 outside
 * the PLT. Only bfd writes an unwind table for it.
 */
int plt_words_pushed(const struct elf_file *file, uint64_t address);
/* Replaces whatever a finished `table` has in the PLT with name@plt, and finishes it again. */
void plt_name_stubs(const struct elf_file *file, struct symbol_table *table);
