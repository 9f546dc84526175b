/* mini_debug_info: the compressed symbol table that some distributions leave in stripped binaries.
 */
#pragma once

#include "common/binary/elf_file.h"

/* NULL if there is none. */
struct elf_file *mini_debug_info_open(const struct elf_file *file);
