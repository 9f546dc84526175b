#include "common/resolver/jit/jit_excerpt.h"

#include "common/base/text.h"

/* These keep the table well within a chunk's limits on rows and text. */
enum {
	ROOM_FOR_LINES = 8 << 20,
	SIZE_OF_ROW = 32,
};

#define FILE_SCHEME "file://"

/* Makes `line` hold from where the function's last row ends, up to `end`. */
static void extend_lines(struct jit_excerpt *excerpt, uint64_t *covered, uint64_t end,
			 struct dumped_line line)
{
	struct excerpt *tables = &excerpt->tables;
	const char *file = line.file +
			   (text_starts_with(line.file, FILE_SCHEME "/") ? strlen(FILE_SCHEME) : 0);

	if (end <= *covered)
		return;
	vector_push(&tables->lines,
		    { *covered, end - *covered, line.line, arena_strdup(&tables->strings, file) });
	excerpt->size_of_lines += SIZE_OF_ROW + strlen(file);
	*covered = end;
}

/* Code with no line gets rows too, so that it can't pass for what had its place at another time. */
static void add_lines(struct jit_excerpt *excerpt, const struct jit_function *function,
		      struct v8_lines *v8)
{
	const struct dumped_line unknown = { .file = "" };
	struct dumped_line current = unknown;
	uint64_t start = function->symbol.start, covered = start;
	AUTO_VECTOR dumped_line_vector lines = { 0 };
	AUTO_VECTOR byte_buffer record = { 0 };

	if (function->dump->is_by_v8)
		v8_lines_read(v8, function->dump,
			      (struct v8_function){ function->symbol.name, function->parts.lines },
			      &record, &lines);
	else
		jit_dump_read_lines(function->dump, function->parts.lines, 0, &record, &lines);
	vector_each(next, &lines) {
		if (next->offset >= function->parts.code.size)
			break;
		if (next->line == current.line && !strcmp(next->file, current.file))
			continue;
		extend_lines(excerpt, &covered, start + next->offset, current);
		current = excerpt->size_of_lines < ROOM_FOR_LINES ? *next : unknown;
		if (excerpt->size_of_lines >= ROOM_FOR_LINES)
			break;
	}
	extend_lines(excerpt, &covered, function->symbol.end, current);
}

void jit_excerpt_add(struct jit_excerpt *excerpt, struct jit_function *function,
		     struct v8_lines *v8)
{
	struct excerpt *tables = &excerpt->tables;
	const struct symbol *symbol = &function->symbol;
	AUTO_VECTOR byte_buffer code = { 0 };

	if (function->is_excerpted || excerpt->size_of_lines >= ROOM_FOR_LINES ||
	    !jit_dump_read(function->dump, function->parts.code, &code) ||
	    tables->bytes.count + code.count > EXCERPT_MAX_BYTES)
		return;
	function->is_excerpted = true;
	vector_each(byte, &code)
		vector_push(&tables->bytes, { *byte });
	vector_push(&tables->pieces, { symbol->start, code.count });
	vector_push(&tables->symbols, { symbol->start, code.count,
					.name = arena_strdup(&tables->strings, symbol->name) });
	add_lines(excerpt, function, v8);
}
