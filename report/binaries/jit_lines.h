/* jit_lines: the source lines of one process's JIT code, from its excerpts. Zeroed, it is empty. */
#pragma once

#include "common/base/string_table.h"
#include "common/binary/excerpt.h"
#include "report/debuginfo/source/debug_source.h"

struct jit_lines {
	VECTOR(struct excerpt_line) rows;
	struct string_table files;
	uint64_t born; /* as in struct excerpt_subject */
	bool has_any;
};

void jit_lines_add(struct jit_lines *lines, const struct excerpt *excerpt);
/* Call after adding, before anything is looked up. */
void jit_lines_finish(struct jit_lines *lines);
/* Not known where the functions that were there at different times disagree. */
struct source_line jit_lines_at(const struct jit_lines *lines, uint64_t address);
void jit_lines_free(struct jit_lines *lines);
