#include "format/callgrind/callgrind_file.h"

#include <ctype.h>
#include <inttypes.h>

#include "common/base/text.h"
#include "format/callgrind/parser.h"

enum {
	LONGEST_LINE = 16 << 20,
	LONGEST_COST_LINE = 512, /* that damage is taken to have stayed within */
	RECOGNISED_WITHIN = 4096,
};

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static const char *skip_mark(const char *text)
{
	return text + (text_starts_with(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0);
}

bool callgrind_file_begins(struct cursor start)
{
	AUTO_FREE char *copy =
		must_strndup((const char *)start.at, MIN(cursor_left(&start), RECOGNISED_WITHIN));
	const char *text = skip_mark(copy);

	/* That comment is optional, and cachegrind has none. */
	return text_starts_with(text, "# callgrind format") || text_starts_with(text, "events:") ||
	       strstr(text, "\nevents:") || strstr(text, "\ncreator: callgrind") ||
	       text_starts_with(text, "desc: I1 cache:");
}

bool callgrind_file_is_next(struct input *input)
{
	struct cursor start = input_peek(input, 1);

	/* A live recording must not be held up. */
	return cursor_left(&start) && *start.at != 'P' &&
	       callgrind_file_begins(input_peek(input, RECOGNISED_WITHIN));
}

void parser_fault(struct parser *parser, const char *format, ...)
{
	va_list arguments;

	if (parser->has_fault)
		return;
	parser->has_fault = true;
	va_start(arguments, format);
	AUTO_FREE char *what = must_vformat(format, arguments);

	va_end(arguments);
	buffer_printf(&parser->damage, "%s is damaged: at line %" PRIu64 ", %s\n", parser->name,
		      parser->line_number, what);
}

/* Takes the next line, without its end, as a string. One that is too long comes in pieces. */
static bool take_line(struct input *input, byte_buffer *line, bool *is_ended)
{
	struct cursor seen = input_peek(input, 1);
	const uint8_t *end;
	size_t searched = 0;

	while (!(end = memchr(seen.at + searched, '\n', cursor_left(&seen) - searched)) &&
	       !input->ended && searched < LONGEST_LINE) {
		searched = cursor_left(&seen);
		seen = input_peek(input, searched + 1);
	}
	size_t length = (end ?: seen.end) - seen.at;

	*is_ended = end;
	input_skip(input, length + *is_ended);
	vector_resize(line, length + 1);
	memcpy(line->at, seen.at, length);
	while (length && line->at[length - 1] == '\r')
		length--;
	line->at[line->count = length] = '\0';
	return cursor_left(&seen);
}

static bool is_cost_line(const char *text)
{
	return isdigit((unsigned char)*text) || *text == '+' || *text == '-' || *text == '*';
}

static bool read_line(struct parser *parser, char *text)
{
	while (*text == ' ' || *text == '\t')
		text++;
	if (is_cost_line(text))
		return parser_read_cost_line(parser, text);
	if (!*text || *text == '#')
		return true;
	char *separator = text + strspn(text, "abcdefghijklmnopqrstuvwxyz");
	char kind = *separator;

	if ((kind != '=' && kind != ':') || parser->association == ASSOCIATION_CALL)
		return false;
	*separator = '\0';
	return kind == '=' ? parser_read_specification(parser, text, text_trim(separator + 1))
			   : parser_read_header(parser, text, separator + 1);
}

/* Positions are relative, so the rest of the function is lost. So may a change of object be. */
static void lose_place(struct parser *parser, const byte_buffer *line)
{
	parser_fault(parser, "the text is not in callgrind's format");
	parser->is_lost = true;
	parser->association = ASSOCIATION_NONE;
	if (!is_cost_line(line->at) || line->count > LONGEST_COST_LINE ||
	    strlen(line->at) < line->count || strchr(line->at, '='))
		parser->current[NAME_OF_OBJECT] = string_table_intern(&parser->file->strings, "");
}

static void read_lines(struct parser *parser, struct input *input)
{
	AUTO_VECTOR byte_buffer line = { 0 };
	bool is_ended;

	while (!parser->refusal && take_line(input, &line, &is_ended)) {
		char *text = parser->line_number++ ? line.at : (char *)skip_mark(line.at);

		/* The last number of a file that was cut may lack digits. */
		if (!is_ended && input->ended && parser->is_by_callgrind &&
		    !text_starts_with(text, "totals:")) {
			parser->part.is_open = true;
			break;
		}
		if (strlen(line.at) < line.count || line.count >= LONGEST_LINE ||
		    !read_line(parser, text))
			lose_place(parser, &line);
	}
	parser_settle(parser);
	if (parser->association == ASSOCIATION_CALL && !parser->is_by_callgrind)
		parser_fault(parser, "a call lacks its line of counts");
	parser_abandon_part(parser);
}

static void parser_free(struct parser *parser)
{
	for (enum name_kind kind = 0; kind < NAME_KINDS; kind++)
		key_table_free(&parser->names[kind]);
	vector_free(&parser->part.events);
	vector_free(&parser->damage);
}

struct error *callgrind_file_read(struct callgrind_file *file, struct input *input)
{
	const char *nameless = string_table_intern(&file->strings, "");
	AUTO(parser_free)
	struct parser parser = { .file = file,
				 .name = input->name,
				 .task_id = NO_ID,
				 .position_count = 1,
				 .current = { nameless, nameless } };

	read_lines(&parser, input);
	TRY(parser.refusal);
	TRY(input_error(input));
	if (parser.damage.count)
		file->damage = must_strndup(parser.damage.at, parser.damage.count - 1);
	if (!file->events.count && file->damage)
		return error_new("%s", file->damage);
	if (!file->events.count)
		return error_new("%s names no events: it was cut short, or is not from callgrind",
				 input->name);
	return NULL;
}

void callgrind_file_free(struct callgrind_file *file)
{
	string_table_free(&file->strings);
	vector_free(&file->properties);
	vector_free(&file->events);
	key_table_free(&file->tasks);
	key_table_free(&file->places);
	vector_free(&file->counts);
	key_table_free(&file->entries);
	free(file->damage);
}

uint32_t callgrind_file_event(const struct callgrind_file *file, const char *name)
{
	vector_each(event, &file->events)
		if (!strcmp(event->name, name))
			return event - file->events.at;
	return NO_ID;
}
