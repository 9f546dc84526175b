/* Writes the names of types, and declarations in C. */
#include "common/base/buffer.h"
#include "common/base/text.h"
#include "report/debuginfo/source/type_reader.h"

enum {
	DEEPEST_DECLARATOR = 16,
	LONGEST_SPELLING = 4096,
};

const char *type_reader_format(struct type_reader *reader, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	AUTO_FREE char *text = must_vformat(format, arguments);

	va_end(arguments);
	return string_table_intern(&reader->strings, text);
}

static char *spell(struct type_reader *reader, struct type_syntax syntax)
{
	if (syntax.name)
		return must_strdup(syntax.name);
	const char *target = type_reader_spell(reader, syntax.target);

	if (syntax.kind != SYNTAX_QUALIFIER || !*syntax.mark)
		return must_format("%s%s", target, syntax.mark);
	if (text_ends_with(target, "*"))
		return must_format("%s %s", target, syntax.mark);
	/* gcc repeats an element's qualifier on its array. */
	if (text_starts_with(target, syntax.mark))
		return must_strdup(target);
	return must_format("%s %s", syntax.mark, target);
}

const char *type_reader_spell(struct type_reader *reader, struct type_node node)
{
	struct type_memo *memo = key_table_get(&reader->memos, node.entry);

	/* One that was begun and has no spelling contains itself. */
	if (memo->spelling_begun || reader->depth > MAX_NESTING)
		return memo->spelling ?: "?";
	memo->spelling_begun = true;
	reader->depth++;
	AUTO_FREE char *text = spell(reader, reader->ops->syntax(reader->source, node));

	reader->depth--;
	text[strnlen(text, LONGEST_SPELLING)] = '\0';
	memo = key_table_get(&reader->memos, node.entry);
	return memo->spelling = string_table_intern(&reader->strings, text);
}

static char *declare(struct type_reader *reader, struct type_node node, const char *inner,
		     unsigned depth);

static void append_parameters(struct type_reader *reader, struct type_node function, unsigned depth,
			      byte_buffer *out)
{
	struct parameter_list list = { 0 };
	size_t done = 0;

	reader->ops->list_parameters(reader->source, function, &list);
	buffer_printf(out, "(%s", !list.types.count && list.is_prototyped ? "void" : "");
	for (; done < list.types.count && out->count < LONGEST_SPELLING; done++) {
		/* Doubling the depth bounds the work for lists that nest. */
		AUTO_FREE char *parameter = declare(reader, list.types.at[done], "", 2 * depth + 1);

		buffer_printf(out, "%s%s", done ? ", " : "", parameter);
	}
	buffer_printf(out, "%s)",
		      done && (list.is_variadic || done < list.types.count) ? ", ..." : "");
	vector_free(&list.types);
}

/*
 * Works outwards from the name. `inner` is the declarator so far, and `node` is its type:
 * "p" is a pointer, so "*p" is an array, so "(*p)[4]" is an int.
 */
static char *declare(struct type_reader *reader, struct type_node node, const char *inner,
		     unsigned depth)
{
	struct type_syntax syntax = reader->ops->syntax(reader->source, node);
	const char *mark = syntax.declared_mark ?: syntax.mark, *space = *inner ? " " : "";
	bool is_pointer = *inner == '*' || *inner == '&' || strstr(inner, "::*");
	AUTO_VECTOR byte_buffer outer = { 0 };

	switch (depth < DEEPEST_DECLARATOR ? syntax.kind : SYNTAX_NAME) {
	case SYNTAX_NAME:
		return must_format("%s%s%s", type_reader_spell(reader, node), space, inner);
	case SYNTAX_POINTER:
		buffer_printf(&outer, "%s%s", mark, inner);
		break;
	case SYNTAX_QUALIFIER:
		buffer_printf(&outer, "%s%s%s", mark, *mark ? space : "", inner);
		break;
	case SYNTAX_ARRAY:
		buffer_printf(&outer, is_pointer ? "(%s)%s" : "%s%s", inner, mark);
		break;
	case SYNTAX_FUNCTION:
		buffer_printf(&outer, is_pointer ? "(%s)" : "%s", inner);
		append_parameters(reader, node, depth, &outer);
	}
	return declare(reader, syntax.target, buffer_string(&outer), depth + 1);
}

const char *type_reader_declare(struct type_reader *reader, struct type_node node, const char *name)
{
	AUTO_FREE char *text = declare(reader, node, name, 0);

	return string_table_intern(&reader->strings, text);
}

bool spelling_needs_declarator(const char *spelling)
{
	return strstr(spelling, "()") || strstr(spelling, "]*") || strstr(spelling, "]&");
}
