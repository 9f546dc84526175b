/*
 * binary_set: the files behind a catalog's binaries, opened when first needed. A file is used only
 * if its build-id is the recorded one. Owns all that it returns.
 */
#pragma once

#include "report/binaries/code_copies.h"

/* Where to look, besides the paths that were recorded. Any may be NULL. */
struct binary_search {
	const char *symfs;
	struct debuginfod *servers;
	const char *vmlinux;
};

struct opened_binary {
	struct binary *binary;
	struct debug_info *debug_info;
	string_vector problems; /* with its debug info, as debug_info_open() words them */
	uint32_t origin;	/* as in struct type */
	uint32_t lender_id;	/* if the lender has the same binary; else NO_ID */
	bool has_dwarf;		/* in its own file */
	bool debug_file_sought;
	bool debug_info_sought;
};

/* Zero it but for the first four. */
struct binary_set {
	const struct catalog *catalog;
	const struct profile *profile; /* the catalog's; NULL to leave the kernel alone */
	struct binary_search search;
	struct binary_set *lender; /* opens the files that both have, and outlives this; or NULL */
	VECTOR(struct opened_binary) opened;
	struct code_copies copies;
};

/* Where an address of the catalog's is in a binary of the set's. */
struct code_place {
	uint32_t id; /* the catalog's, or one for a copy of its code */
	uint64_t address;
	uint64_t origin; /* what was added to it */
};

void binary_set_free(struct binary_set *set);
/* For code and types. */
struct code_place binary_set_locate(struct binary_set *set, uint32_t id, uint64_t address);
/* NULL unless it is JIT code that the recording has a copy of. */
const struct jit_lines *binary_set_jit_lines(struct binary_set *set, uint32_t id);
/* Never NULL, but may have no file. */
struct binary *binary_set_get(struct binary_set *set, uint32_t id);
/* These give NULL if it has none. The first takes only the catalog's ids. */
struct elf_file *binary_set_debug_file(struct binary_set *set, uint32_t id);
struct debug_info *binary_set_debug_info(struct binary_set *set, uint32_t id);
/* The catalog's id of the binary that described it. */
uint32_t binary_set_id_of_type(const struct binary_set *set, const struct type *type);
/* Appends a note for each binary whose debug info was wanted, but can't all be used. */
void binary_set_explain_refusals(const struct binary_set *set, string_vector *notes);
/* Opens the debug info of these distinct binaries, on all cores. */
void binary_set_read_ahead(struct binary_set *set, const u32_vector *ids, enum debug_use use);
