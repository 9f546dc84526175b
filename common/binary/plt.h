/* plt: names the stubs of the procedure linkage table, by the GOT slots that they use. */
#pragma once

#include "common/binary/elf_file.h"
#include "common/binary/symbol_table.h"

/*
 * How many bytes a stub has pushed behind the return address when it is at `address`; -1 outside
 * the PLT. Only bfd writes an unwind table for it.
 */
int plt_bytes_pushed(const struct elf_file *file, uint64_t address);
/* Replaces whatever a finished `table` has in the PLT with name@plt, and finishes it again. */
void plt_name_stubs(const struct elf_file *file, struct symbol_table *table);
