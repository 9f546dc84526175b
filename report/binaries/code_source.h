/* code_source: what answers the questions of code.h for one binary. Private to this folder. */
#pragma once

#include "report/binaries/code.h"
#include "report/binaries/source_text.h"

/* What the binaries that are read from files share. */
struct code_files {
	struct profile *profile;
	struct binary_set binaries;
	struct access_cache *accesses;
	struct caller_cache *callers;
	struct disassembler disassemblers[SYNTAX_COUNT];
	struct source_cache sources;
};

struct code_source {
	const struct code_source_ops *ops;
	uint32_t binary;
	struct code_files *files;
	VECTOR(struct opened_pack *) packs; /* a large binary takes several */
	struct order_evidence *evidence;    /* NULL until it is needed */
};

struct call_query {
	struct code_address call; /* its last byte */
	enum access access;
	bool wants_lead; /* as for code_access_of_cell() */
};

/* Each answers the function of that name in code.h. */
struct code_source_ops {
	bool (*has_file)(const struct code_source *self);
	bool (*has_debug_info)(const struct code_source *self);
	/* Asked only where there is no debug info. */
	bool (*has_own_lines)(const struct code_source *self);
	struct found_function (*find_function)(const struct code_source *self, uint64_t address,
					       bool unread);
	const char *(*shared_name)(const struct code_source *self, uint64_t start);
	void (*list_function)(const struct code_source *self, uint64_t start,
			      struct listing *listing);
	struct recovered_access (*access_at)(const struct code_source *self, uint64_t address,
					     enum access access);
	/* Gives `own`, from access_at(), unless the caller knows more. */
	struct recovered_access (*ask_caller)(const struct code_source *self, uint64_t address,
					      const struct call_query *query,
					      struct recovered_access own);
	void (*explain_access)(const struct code_source *self, uint64_t address,
			       string_vector *lines);
	struct static_variable (*global_at)(const struct code_source *self, uint64_t address);
	void (*order_evidence)(const struct code_source *self, struct order_evidence *evidence);
	struct source_line (*line_at)(const struct code_source *self, uint64_t address);
	const char *(*source_at)(const struct code_source *self, uint64_t address);
	void (*inlined_at)(const struct code_source *self, uint64_t address,
			   inlined_call_vector *calls);
};

/* file_code.c, packed_code.c */
extern const struct code_source_ops file_code_ops, packed_code_ops;

/* NULL if it is damaged, or is about a binary that the catalog lacks. Else sets `*binary`.
 * The payload must outlive it. */
struct opened_pack *pack_open(const struct recorded_chunk *chunk, const struct catalog *catalog,
			      uint32_t *binary);
const char *pack_packer(const struct opened_pack *pack);
void pack_destroy(struct opened_pack *pack);
