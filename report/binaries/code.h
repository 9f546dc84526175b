/*
 * code: every question that the views ask about a binary. The answers come from the recording, if
 * it was packed, and else from the binary and its debug info. Binaries are the catalog's ids, and
 * addresses are as the batches have them. Results last as long as the index. Not thread-safe.
 */
#pragma once

#include "report/binaries/binary_set.h"
#include "report/binaries/listing.h"
#include "report/binaries/order_evidence.h"
#include "report/binaries/source_paths.h"
#include "report/profile/profile.h"
#include "report/recovery/recovery.h"

struct found_function {
	const char *name; /* mangled; NULL if nothing was found */
	uint64_t start;
	uint64_t address; /* the one that was asked about, as linked */
};

struct code_address {
	uint32_t binary;
	uint64_t address;
};

struct code_index;

/* `lender` is NULL, or one that has no lender itself, to share binaries and debug info with. */
struct code_index *code_index_create(struct profile *profile, struct binary_search search,
				     const struct source_paths *sources, struct code_index *lender);
void code_index_destroy(struct code_index *code);
/* Saves work, if types will be asked for only at the cells that the profile has now. */
void code_expect_only_sampled_types(struct code_index *code);
/* Takes that back. */
void code_expect_any_types(struct code_index *code);
/* Reads the debug info of all that the profile's cells and stacks touch, on all cores. */
void code_expect_lines(struct code_index *code);
/* Appends a note for each file that was passed over, for being past a limit or out of date. */
void code_explain_refusals(const struct code_index *code, string_vector *notes);
/* The same for source files, whose text is all that is lost. */
void code_explain_stale_sources(const struct code_index *code, string_vector *notes);

/* The version of prep whose answers these are: this one's, unless another made a pack. */
const char *code_answering_release(struct code_index *code);

/* Whether there is anything to answer from, be it only a debug file's symbols. */
bool code_is_available(struct code_index *code, uint32_t binary);
bool code_has_file(struct code_index *code, uint32_t binary);
bool code_has_debug_info(struct code_index *code, uint32_t binary);
/* Go programs and JIT code may have lines even with no debug info. */
bool code_has_lines(struct code_index *code, uint32_t binary);
/* The one whose debug info described it. */
uint32_t code_binary_of_type(const struct code_index *code, const struct type *type);
/* A pack has only what was sampled, so this is always for the binary itself to answer. */
void code_list_names(struct code_index *code, uint32_t binary, const struct name_query *query);
/* For what the recorder couldn't name. If `unread`, `address` is an offset in the file. */
struct found_function code_find_function(struct code_index *code, uint32_t binary, uint64_t address,
					 bool unread);
/* If functions were folded into the one at `start`, the symbol to show for all. Else NULL. */
const char *code_shared_name(struct code_index *code, uint32_t binary, uint64_t start);
/* Leaves `listing` empty if the code can't be read. */
void code_list_function(struct code_index *code, uint32_t binary, uint64_t start,
			struct listing *listing);

/* `access` picks the operand of a string copy; both at once are ambiguous. */
struct recovered_access code_access_at(struct code_index *code, uint32_t binary, uint64_t address,
				       enum access access);
/*
 * The same for a cell's blamed instruction. Its caller is asked too, if that may know more. Only
 * with `wants_lead` is it asked for the `via` of a struct, which is slower. An ambiguous tick gets
 * what its candidates have in common.
 */
struct recovered_access code_access_of_cell(struct code_index *code, const struct cell_key *cell,
					    bool wants_lead);
/* The last byte of the call that the cell's function was to return to. Needs a `caller_offset`. */
struct code_address code_call_of_cell(const struct catalog *catalog, const struct cell_key *cell);
/* The operand of a string copy that the cell's event is about. */
enum access code_operand_of_cell(const struct catalog *catalog, const struct cell_key *cell);
/* For an instruction that accesses memory: appends printable lines on how that answer came about.
 */
void code_explain_access(struct code_index *code, uint32_t binary, uint64_t address,
			 string_vector *lines);
struct static_variable code_global_at(struct code_index *code, uint32_t binary, uint64_t address);
/* Slow the first time. It is not known for the system's binaries, or from a pack of version 0.1. */
const struct order_evidence *code_order_evidence(struct code_index *code, uint32_t binary);

struct source_line code_line_at(struct code_index *code, uint32_t binary, uint64_t address);
/* The text of that line, or NULL. */
const char *code_source_at(struct code_index *code, uint32_t binary, uint64_t address);
/* Appends them, outermost first. */
void code_inlined_at(struct code_index *code, uint32_t binary, uint64_t address,
		     inlined_call_vector *calls);
