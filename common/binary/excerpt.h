/*
 * excerpt: some functions of the running kernel or of a module, with the names and marks that their
 * analysis needs; or of a JIT compiler, with their lines. A recording carries them, as they can't
 * be read later or elsewhere. Addresses are running ones, since the code has been relocated to
 * those.
 */
#pragma once

#include "common/base/buffer.h"
#include "common/base/key_table.h"
#include "common/binary/binary.h"

enum {
	EXCERPT_MAX_BYTES = 16 << 20
};

struct excerpt_subject {
	const char *path;
	const char *build_id;
	uint64_t origin; /* as in struct binary */
	uint64_t born;	 /* its jitdump, on the real-time clock; or 0 */
};

struct excerpt_piece {
	uint64_t start;
	uint32_t size;
};

struct excerpt_symbol {
	uint64_t start;
	uint32_t size;
	const char *name;
	uint8_t binding; /* STB_* */
	bool is_variable;
};

struct excerpt_mark {
	uint64_t address;
	int32_t distance; /* to its target */
	uint8_t kind;	  /* enum mark_kind */
};

struct excerpt_line {
	uint64_t start;
	uint32_t size;
	uint32_t line; /* or 0 */
	const char *file;
};

struct excerpt_byte {
	uint8_t value;
};

/* A zeroed one is empty. */
struct excerpt {
	struct arena strings;
	VECTOR(struct excerpt_subject) subjects; /* one row */
	VECTOR(struct excerpt_piece) pieces;
	VECTOR(struct excerpt_byte) bytes; /* those of each piece in turn */
	VECTOR(struct excerpt_symbol) symbols;
	VECTOR(struct excerpt_mark) marks;
	VECTOR(struct excerpt_line) lines;
};

void excerpt_free(struct excerpt *excerpt);
/* A binary that has nothing yet. Its code, like a file's, is read with binary_read_code(). */
struct binary *excerpt_binary(const struct arch *arch, enum binary_kind kind,
			      const struct excerpt_subject *subject);
void excerpt_add_to(struct binary *binary, const struct excerpt *excerpt);
/* Call after adding, before anything is looked up. Its symbols may move. */
void excerpt_finish_binary(struct binary *binary);
