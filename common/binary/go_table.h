/*
 * go_table: the functions, lines and frames in a Go program's pclntab, which the runtime needs for
 * its own stack traces, and so stripping leaves. Knows the formats of Go 1.16 and later. Borrows
 * its bytes.
 */
#pragma once

#include "common/base/cursor.h"
#include "common/binary/symbol_table.h"

struct go_table {
	uint64_t count;		     /* of functions; 0 if there is no table */
	uint64_t base;		     /* what the functions' entries count from */
	uint8_t entry_size;	     /* of an entry, and of an offset in the index */
	uint8_t quantum;	     /* the unit of a step in the code */
	uint8_t version;	     /* the first Go 1.x with its format: 16, 18 or 20 */
	struct cursor names;	     /* funcnametab */
	struct cursor units;	     /* cutab: for each unit, the offsets of its files' names */
	struct cursor files;	     /* filetab */
	struct cursor steps;	     /* pctab */
	struct cursor index;	     /* pairs of an entry and the offset from here of its record */
	struct cursor function_data; /* go:func.*, which lies apart; for the caller to set */
};

struct go_line {
	const char *file; /* NULL if unknown */
	uint32_t line;
};

struct go_inlined_call {
	const char *name;
	struct go_line called_from;
};

typedef VECTOR(struct go_inlined_call) go_inlined_call_vector;

/* `text` is the address of runtime.text. False, with the table empty, unless the format is known.
 */
bool go_table_parse(struct go_table *table, struct cursor bytes, uint64_t text);
void go_table_read_functions(const struct go_table *table, struct symbol_table *symbols);
/* How far the stack pointer is below where it was on entry. Negative if unknown. */
int32_t go_table_frame_size_at(const struct go_table *table, uint64_t address);
/* In inlined code, the line is the callee's. */
struct go_line go_table_line_at(const struct go_table *table, uint64_t address);
/* Fills an empty `calls`, innermost first. Needs Go 1.18 or later. */
void go_table_inlined_at(const struct go_table *table, uint64_t address,
			 go_inlined_call_vector *calls);
