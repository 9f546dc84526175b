/*
 * go_module: finds a Go program's table as its runtime does, through runtime.firstmoduledata.
 * An external linker may merge the table's section into another, so its name is no help.
 */
#pragma once

#include "common/binary/elf_file.h"
#include "common/binary/go_table.h"

/* Whether its sections say that it has Go code. */
bool go_module_is_marked(const struct elf_file *file);
/* Leaves the table empty if the file has none. It lasts as long as the file. */
void go_module_find_table(const struct elf_file *file, struct go_table *table);
