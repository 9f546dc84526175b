#include "report/tui/wrapping.h"

#include "common/base/text.h"

/* Where a line's last column begins, or its words if it is a comment. */
static size_t start_of_prose(const char *text)
{
	size_t start = strspn(text, "#/ ");

	for (const char *gap = text + start; (gap = strstr(gap, "  ")); gap = text + start)
		start = gap - text + strspn(gap, " ");
	return start;
}

/* How many bytes of `text` to put in `room` columns: whole words, and at least one. */
static size_t length_that_fits(const char *text, size_t room)
{
	size_t length = strcspn(text, " ");

	while (text[length]) {
		size_t longer = length + 1 + strcspn(text + length + 1, " ");

		if (text_width_of_part(text, longer) > room)
			break;
		length = longer;
	}
	return length;
}

static void wrap(struct wrapping *wrapping, uint32_t line, const char *text, size_t columns)
{
	size_t at = start_of_prose(text), indent = text_width_of_part(text, at);

	if (indent > columns / 2 || !text[at] || text_width(text) <= columns) {
		vector_push(&wrapping->rows, { arena_strdup(&wrapping->strings, text), line });
		return;
	}
	for (size_t start = 0; text[start]; start = at += strspn(text + at, " ")) {
		at += length_that_fits(text + at, columns - indent);
		vector_push(&wrapping->rows,
			    { arena_format(&wrapping->strings, "%*s%.*s", start ? (int)indent : 0,
					   "", (int)(at - start), text + start),
			      line });
	}
}

/* Whether the view broke a sentence between the two. */
static bool goes_on(const struct document_line *line, const struct document_line *next)
{
	return line->subject && line->subject == next->subject && !text_ends_with(line->text, ".");
}

void wrapping_build(struct wrapping *wrapping, const struct document *document, size_t columns)
{
	const struct document_line *lines = document->lines.at;
	AUTO_VECTOR byte_buffer text = { 0 };

	for (uint32_t first = 0, last; first < document->lines.count; first = last + 1) {
		text.count = 0;
		buffer_printf(&text, "%s", lines[first].text);
		/* The view's own breaks are for a wider terminal, if its line doesn't fit. */
		bool is_too_wide = text_width(lines[first].text) > columns;

		for (last = first; is_too_wide && last + 1 < document->lines.count &&
				   goes_on(&lines[last], &lines[last + 1]);) {
			const char *rest = lines[++last].text;

			buffer_printf(&text, " %s", rest + strspn(rest, " "));
		}
		wrap(wrapping, first, buffer_string(&text), columns);
	}
}

void wrapping_free(struct wrapping *wrapping)
{
	arena_free(&wrapping->strings);
	vector_free(&wrapping->rows);
}
