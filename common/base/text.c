#include "common/base/text.h"

#include <ctype.h>
#include <locale.h>
#include <wchar.h>
#include <wctype.h>

#include "common/base/buffer.h"
#include "common/base/bundle.h"

void text_init(void)
{
	char **outer = bundle_enter("LOCPATH", "locale");

	setlocale(LC_CTYPE, "C.UTF-8");
	bundle_leave(outer);
}

static bool changes_direction(wchar_t character)
{
	return character == 0x61c || character == 0x200e || character == 0x200f ||
	       (character >= 0x202a && character <= 0x202e) ||
	       (character >= 0x2066 && character <= 0x2069);
}

char *text_printable(const char *text)
{
	byte_buffer result = { 0 };

	while (*text) {
		size_t length = 0;

		while (text[length] >= ' ' && text[length] <= '~')
			length++;
		if (!length) {
			wchar_t character;

			length = mbrtowc(&character, text, strnlen(text, 4), &(mbstate_t){ 0 });
			if (length > 4 || !iswprint(character) || changes_direction(character)) {
				buffer_printf(&result, "\\x%02x", (unsigned char)*text++);
				continue;
			}
		}
		buffer_append(&result, text, length);
		text += length;
	}
	return buffer_string(&result);
}

void text_print_lines(FILE *out, const char *prefix, const char *text)
{
	AUTO_FREE char *lines = must_strdup(text);
	AUTO_VECTOR byte_buffer all = { 0 };

	for (char *rest = lines; rest;) {
		AUTO_FREE char *line = text_printable(strsep(&rest, "\n"));

		buffer_printf(&all, "%s%s\n", prefix, line);
	}
	/* In one write, as the command may share the stream. */
	fputs(buffer_string(&all), out);
}

size_t text_width(const char *text)
{
	size_t width = 0;

	while (*text) {
		wchar_t character = (unsigned char)*text;
		size_t length = 1;

		if (character >= 0x80)
			length = mbrtowc(&character, text, strnlen(text, 4), &(mbstate_t){ 0 });
		width += character < 0x80 ? 1 : MAX(wcwidth(character), 0);
		text += length > 4 ? 1 : length;
	}
	return width;
}

size_t text_width_of_part(const char *text, size_t length)
{
	AUTO_FREE char *part = must_strndup(text, length);

	return text_width(part);
}

int text_column(const char *text, const char *place)
{
	AUTO_FREE char *before = must_strndup(text, place - text);
	AUTO_FREE char *shown = text_printable(before);

	return text_width(shown) + 1;
}

bool text_starts_with(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

bool text_ends_with(const char *text, const char *suffix)
{
	size_t length = strlen(text), suffix_length = strlen(suffix);

	return length >= suffix_length && !strcmp(text + length - suffix_length, suffix);
}

char *text_trim(char *text)
{
	while (isspace((unsigned char)*text))
		text++;
	for (size_t length = strlen(text); length && isspace((unsigned char)text[length - 1]);)
		text[--length] = '\0';
	return text;
}

const char *text_base_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

char *text_hex(const void *bytes, size_t size)
{
	char *hex = must_calloc(2 * size + 1, 1);

	for (size_t i = 0; i < size; i++)
		snprintf(hex + 2 * i, 3, "%02x", ((const uint8_t *)bytes)[i]);
	return hex;
}

static size_t list_item_length(const char *list)
{
	size_t length = 0, depth = 0;

	for (; list[length] && (depth || list[length] != ','); length++) {
		if (strchr("<(", list[length]))
			depth++;
		else if (depth && strchr(">)", list[length]))
			depth--;
	}
	/* A bracket that never closes, as in operator<, holds nothing together. */
	return depth ? strcspn(list, ",") : length;
}

void text_split_list(const char *list, string_vector *items)
{
	while (*list) {
		size_t length = list_item_length(list);
		AUTO_FREE char *item = must_strndup(list, length);
		const char *trimmed = text_trim(item);

		if (*trimmed)
			vector_push(items, must_strdup(trimmed));
		list += length + (list[length] == ',');
	}
}
