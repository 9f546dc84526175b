/* debug_file: finds the file that holds the symbols and DWARF that were stripped from a binary. */
#pragma once

#include "common/binary/elf_file.h"

/*
 * Looks by build-id and by debuglink, under `root` ("" for the real one). `path` is the binary's,
 * inside that root. `file` is the binary, or NULL if it is gone. Only a file whose build-id, or
 * else whose debuglink checksum, matches is returned.
 */
struct elf_file *debug_file_find(const char *root, const char *path, const char *build_id,
				 const struct elf_file *file, enum elf_access access);
/* A file that `file`'s debuglink leads to, but that doesn't match it; or NULL. The caller frees it.
 */
char *debug_file_find_stale(const struct elf_file *file);
/* Where distributions put the one with that build-id. The caller frees it. */
char *debug_file_path(const char *root, const char *build_id);
/* MiniDebugInfo, the compressed symbols that some distributions leave in a binary; or NULL. */
struct elf_file *debug_file_unpack_mini(const struct elf_file *file);
