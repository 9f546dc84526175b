/* frame_extents: where functions start and end, from .eh_frame, which stripping leaves alone. */
#pragma once

#include "common/binary/elf_file.h"
#include "common/binary/symbol_table.h"

/* Adds a nameless symbol for each entry. */
void frame_extents_read(const struct elf_file *file, struct symbol_table *table);
