#include "common/resolver/jit/v8_lines.h"

/* As in "JS:^name /app.js:2:14". A tilde is for the interpreter, and a caret for the baseline. */
static bool is_unoptimised(const char *name)
{
	const char *colon = strchr(name, ':');

	return colon && (colon[1] == '~' || colon[1] == '^');
}

void v8_lines_note(struct v8_lines *v8, struct v8_function function)
{
	if (function.lines.size && is_unoptimised(function.name))
		vector_push(&v8->unread,
			    { string_table_intern(&v8->strings, function.name), function.lines });
}

static bool are_of_one_file(const dumped_line_vector *lines, size_t length)
{
	vector_each(line, lines)
		if (memcmp(line->file, lines->at->file, length) != 0)
			return false;
	return lines->count;
}

/*
 * Gives the script that the function's name ends in, if the record has one file, of that length.
 * Else NULL. Both the function and the script may have spaces in their names.
 */
static const char *read_with_own_script(struct v8_lines *v8, const struct jit_dump *dump,
					struct v8_function function, byte_buffer *bytes,
					dumped_line_vector *lines)
{
	const char *name = function.name, *column = strrchr(name, ':');
	const char *end = column ? memrchr(name, ':', column - name) : NULL;

	for (const char *space = end; space && (space = memrchr(name, ' ', space - name));) {
		size_t length = end - space - 1;

		jit_dump_read_lines(dump, function.lines, length, bytes, lines);
		if (!length || !are_of_one_file(lines, length))
			continue;
		AUTO_FREE char *script = must_strndup(space + 1, length);

		return string_table_intern(&v8->strings, script);
	}
	return NULL;
}

static void read_positions(struct v8_lines *v8, const struct jit_dump *dump)
{
	AUTO_VECTOR dumped_line_vector lines = { 0 };
	AUTO_VECTOR byte_buffer bytes = { 0 };
	bool added;

	vector_each(function, &v8->unread) {
		const char *script = read_with_own_script(v8, dump, *function, &bytes, &lines);

		for (size_t i = 0; script && i < lines.count; i++) {
			struct v8_position at = { lines.at[i].line, lines.at[i].column, NULL };
			__auto_type any = key_table_add(&v8->positions, &added, at);

			any->only_file = added || any->only_file == script ? script : NULL;
			at.file = script;
			key_table_get(&v8->positions, at);
		}
	}
	v8->unread.count = 0;
}

/* Optimised code takes its positions from the bytecode, as the code before it did. */
static const char *file_of(const struct v8_lines *v8, const struct dumped_line *line,
			   const char *own)
{
	if (key_table_find(&v8->positions, { line->line, line->column, own }))
		return own;
	__auto_type any = key_table_find(&v8->positions, { line->line, line->column, NULL });

	return any ? any->only_file : NULL;
}

void v8_lines_read(struct v8_lines *v8, const struct jit_dump *dump, struct v8_function function,
		   byte_buffer *bytes, dumped_line_vector *lines)
{
	const char *script = read_with_own_script(v8, dump, function, bytes, lines);
	bool may_inline = !is_unoptimised(function.name);

	if (!script) {
		jit_dump_read_lines(dump, function.lines, 0, bytes, lines);
		return;
	}
	if (may_inline)
		read_positions(v8, dump);
	vector_each(line, lines) {
		const char *file = may_inline ? file_of(v8, line, script) : script;

		line->file = file ?: "";
		line->line = file ? line->line : 0;
	}
}

void v8_lines_free(struct v8_lines *v8)
{
	vector_free(&v8->unread);
	string_table_free(&v8->strings);
	key_table_free(&v8->positions);
}
