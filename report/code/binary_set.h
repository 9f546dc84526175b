/*
 * binary_set: the files behind a catalog's binaries, opened when first needed. A file is used only
 * if its build-id is the recorded one. Owns all that it returns.
 */
#pragma once

#include "report/debug/debug_info.h"
#include "report/profile/catalog.h"

/* Where to look, besides the paths that were recorded. Either may be NULL. */
struct binary_search {
	const char *symfs;
	struct debuginfod *servers;
};

struct opened_binary {
	struct binary *binary;
	struct debug_info *debug_info;
	bool debug_file_sought;
	bool debug_info_sought;
};

/* Zero it but for `catalog` and `search`. */
struct binary_set {
	const struct catalog *catalog;
	struct binary_search search;
	VECTOR(struct opened_binary) opened;
};

void binary_set_free(struct binary_set *set);
/* Never NULL, but may have no file. */
struct binary *binary_set_get(struct binary_set *set, uint32_t id);
/* These give NULL if it has none. */
struct elf_file *binary_set_debug_file(struct binary_set *set, uint32_t id);
struct debug_info *binary_set_debug_info(struct binary_set *set, uint32_t id);
/* Opens the debug info of these distinct binaries, on all cores. */
void binary_set_read_ahead(struct binary_set *set, const u32_vector *ids, bool with_types);
