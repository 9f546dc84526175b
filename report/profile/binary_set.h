/*
 * binary_set: the files behind a catalog's binaries, opened when first needed. A file is used only
 * if its build-id is the recorded one. Owns all that it returns.
 */
#pragma once

#include "report/debug/debug_info.h"
#include "report/profile/catalog.h"

struct opened_binary {
	struct binary *binary;
	struct debug_info *debug_info;
	bool debug_info_sought;
};

/* Zero it but for `catalog` and `symfs`. */
struct binary_set {
	const struct catalog *catalog;
	const char *symfs; /* a root to look under first, or NULL */
	VECTOR(struct opened_binary) opened;
};

void binary_set_free(struct binary_set *set);
/* Never NULL, but may have no file. */
struct binary *binary_set_get(struct binary_set *set, uint32_t id);
/* Names the functions that the recorder could not, from debug files that it didn't have. */
void binary_set_name_functions(struct binary_set *set, struct catalog *catalog);
/* NULL if it has none. */
struct debug_info *binary_set_debug_info(struct binary_set *set, uint32_t id);
/* Opens and indexes the debug info of these distinct binaries, on all cores. */
void binary_set_read_ahead(struct binary_set *set, const u32_vector *ids);
