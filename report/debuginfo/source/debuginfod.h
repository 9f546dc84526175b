/*
 * debuginfod: fetches files by build-id from the servers in DEBUGINFOD_URLS. Downloads are kept
 * only if DEBUGINFOD_CACHE_PATH names a place. Thread-safe.
 */
#pragma once

#include "common/binary/elf_file.h"

struct debuginfod;

enum wanted_file {
	WANT_BINARY,
	WANT_DEBUG_FILE,
};

struct error *debuginfod_create(struct debuginfod **ret);
void debuginfod_destroy(struct debuginfod *servers);
/* The part of that which another thread may do, just before it ends the program. */
void debuginfod_remove_downloads(const struct debuginfod *servers);
/* NULL unless it has that build-id. `name` is for the progress that it shows on standard error. */
struct elf_file *debuginfod_fetch(struct debuginfod *servers, enum wanted_file wanted,
				  const char *build_id, const char *name);
