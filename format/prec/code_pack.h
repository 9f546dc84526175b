/*
 * code_pack: all that the views need to know about some of one binary's code, so that a packed
 * recording can do without the binary. It holds answers, and no ELF or DWARF. Rows refer to rows of
 * the same pack, or hold NO_ID. Tables whose rows begin with an address are sorted by it.
 */
#pragma once

#include "common/model/batch.h"
#include "format/prec/tables.h"

enum packed_binary_flag {
	PACKED_HAS_FILE = 1,
	PACKED_HAS_DEBUG_INFO = 2,
	PACKED_HAS_TIES = 4, /* they were looked for, even if none was found */
	PACKED_MAY_SHARE = 8,
};

/* The first is the binary that the pack is about; the others only described types. */
struct packed_binary {
	const char *name;
	const char *build_id;
	uint8_t flags;	    /* enum packed_binary_flag */
	const char *packer; /* prep's version; "" for 0.1 */
};

struct packed_text {
	const char *text;
};

struct packed_member {
	const char *name;
	const char *type_name;
	uint32_t type;
	uint64_t offset;
	uint64_t size;
	uint16_t bit_size;
	uint8_t bit_offset;
	bool is_base;
	uint32_t declared_alignment;
	const char *declaration;
};

/* Comes after the types that it holds. Its members follow those of the previous type. */
struct packed_type {
	const char *name;
	const char *alias;
	const char *declared_in;
	uint8_t kind;
	bool is_byte;
	uint32_t origin;
	uint32_t element;
	uint32_t member_count;
	uint32_t declared_alignment;
	uint64_t size;
	uint64_t count;
	uint64_t identity;
	const char *bases;
	bool hides_casts;
	uint8_t source;
};

/* The function at an address that the recorder could not name, or that others were folded into. */
struct packed_function {
	uint64_t recorded;
	bool unread;
	uint64_t address;
	uint64_t start;
	const char *name;
	bool is_shared;
};

/* Stands for the target in an instruction's text. */
#define PACKED_TARGET "\x01"

struct packed_instruction {
	uint64_t address;
	uint8_t length;
	uint8_t flags;
	int32_t target; /* from its address; INT32_MIN if it has none */
	const char *text;
	const char *intel_text; /* or "" */
};

struct packed_access {
	uint64_t address;
	uint8_t operand;
	uint8_t outcome;
	uint8_t value_class;
	uint32_t size;
	uint64_t bits;
	uint32_t type;
	uint64_t offset;
	uint32_t stride;
	uint32_t alternative;
	uint32_t via;
	bool stores;
	uint32_t visit;
	uint8_t motion;
	uint32_t wraps_at;
	/* Only among `called_accesses`. */
	uint32_t calling_binary;
	uint64_t call;
	uint32_t routine;
};

struct packed_call {
	uint32_t parent;
	uint32_t name;
	uint32_t file;
	uint32_t line;
};

struct packed_line {
	uint64_t address;
	uint32_t file;
	uint32_t line;
	uint32_t source;
	uint32_t call; /* the innermost that was inlined there */
};

struct packed_global {
	uint64_t start;
	uint32_t type;
	const char *name;
};

/* Bytes of a struct whose members must stay in order. The struct itself may be in no pack. */
struct packed_tie {
	uint64_t identity;
	uint64_t start;
	uint64_t end;
	uint8_t bond;
};

struct packed_candidate {
	uint64_t sampled;
	int32_t distance; /* from there to the candidate */
};

struct code_pack {
	struct arena strings;
	VECTOR(struct packed_binary) binaries;
	VECTOR(struct packed_text) texts;
	VECTOR(struct packed_type) types;
	VECTOR(struct packed_member) members;
	VECTOR(struct packed_function) functions;
	VECTOR(struct packed_instruction) instructions;
	VECTOR(struct packed_access) accesses;
	VECTOR(struct packed_call) calls;
	VECTOR(struct packed_line) lines;
	VECTOR(struct packed_global) globals;
	VECTOR(struct packed_tie) ties;
	VECTOR(struct packed_candidate) candidates;
	VECTOR(struct packed_access) called_accesses; /* answers that hold for one caller */
};

enum pack_part {
	PACK_NAMES, /* the binaries and the functions, which is all that a plain table needs */
	PACK_WHOLE,
};

void code_pack_encode(struct table_codec *codec, const struct code_pack *pack, byte_buffer *out);
/* `pack` must be zeroed. After success, every reference is in range, and none makes a cycle. */
struct error *code_pack_decode(struct table_codec *codec, const void *payload, size_t size,
			       enum pack_part part, struct code_pack *pack);
/* Leaves it zeroed. */
void code_pack_free(struct code_pack *pack);
