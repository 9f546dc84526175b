/*
 * line_table: a unit's rows and files. libdw would decode and sort all rows just to name a file. It
 * also skips the MD5 of each file, and merges all sequences, so those of code that the linker
 * dropped get mixed with live ones. `table` begins at the header.
 */
#pragma once

#include "common/flow/flow_graph.h"
#include "report/debuginfo/dwarf/forms.h"

enum {
	DIGEST_SIZE = 16
};

/* It holds up to the next row. Line 0 means no line, as after the end of a sequence. */
struct line_row {
	uint64_t address;
	uint32_t file;
	uint32_t line;
	uint32_t column;
};

typedef VECTOR(struct line_row) line_row_vector;

/* Each may be NULL. */
struct line_file {
	const char *folder;
	const char *name;
	const uint8_t *digest;
};

typedef VECTOR(struct line_file) line_file_vector;

/* The sections that DWARF 5 may keep the names in. */
struct line_strings {
	struct cursor own;     /* .debug_line_str */
	struct cursor general; /* .debug_str */
};

/* Fills an empty `rows`, in order of address. Of sequences that overlap, the first is kept. */
void line_table_read(struct cursor table, line_row_vector *rows);
/* Appends the code that each sequence covers, even where they overlap. */
void line_table_list_sequences(struct cursor table, range_vector *ranges);
/* Fills an empty `files`, so that a file's number is its index. `folder` is the unit's, or NULL. */
void line_table_read_files(struct cursor table, const struct line_strings *strings,
			   const char *folder, line_file_vector *files);
