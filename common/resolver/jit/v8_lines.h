/*
 * v8_lines: mends the files in V8's jitdump. It gives inlined code its own line, but the file of
 * the function that it was inlined in. Node 20 also writes that name from memory that it has freed.
 */
#pragma once

#include "common/base/string_table.h"
#include "common/resolver/jit/jit_dump.h"

struct v8_function {
	const char *name;
	struct dump_extent lines;
};

struct v8_position {
	uint32_t line, column;
	const char *file; /* or NULL, for any */
};

/* The source positions of the code that inlines nothing. A zeroed set is empty. */
struct v8_lines {
	VECTOR(struct v8_function) unread;
	struct string_table strings;
	KEY_TABLE(struct {
		struct v8_position key;
		const char *only_file; /* NULL if several have it */
	}) positions;
};

/* For each function, in the order of the dump. */
void v8_lines_note(struct v8_lines *v8, struct v8_function function);
/* As jit_dump_read_lines(). A line whose file can't be told is 0. */
void v8_lines_read(struct v8_lines *v8, const struct jit_dump *dump, struct v8_function function,
		   byte_buffer *bytes, dumped_line_vector *lines);
void v8_lines_free(struct v8_lines *v8);
