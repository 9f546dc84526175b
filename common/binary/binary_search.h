/* binary_search: finds a recorded binary on this machine, by its build-id. */
#pragma once

#include "common/binary/binary.h"

/* Looks under `symfs` (may be NULL), at `path`, and in perf's cache. NULL if it is not found. */
struct elf_file *binary_search(const char *symfs, enum binary_kind kind, const char *path,
			       const char *build_id);
/* Where perf keeps a file, such as "elf" or "kallsyms"; or NULL. The caller frees it. */
char *perf_cache_path(const char *build_id, const char *file);
