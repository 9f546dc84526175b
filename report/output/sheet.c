#include "report/output/sheet.h"

#include <ctype.h>
#include <inttypes.h>

#include "report/workspace/shortfalls.h"

/* GitHub drops a job summary of over 1 MiB. Two reports, such as a table and its types, still fit.
 */
enum {
	MOST_TABLE_BYTES = 400 << 10,
	MOST_PROSE_BYTES = 48 << 10, /* before the table, and again behind it */
	LONGEST_TEXT = 4000,
};

void sheet_free(struct sheet *sheet)
{
	vector_free(&sheet->rule);
	vector_free(&sheet->row);
	vector_free(&sheet->lead.text);
	vector_free(&sheet->table.text);
}

static void begin_cell(struct sheet *sheet, bool is_number)
{
	if (sheet_is_csv(sheet))
		buffer_printf(&sheet->row, "%s", sheet->in_row ? "," : "");
	else
		buffer_printf(&sheet->row, sheet->in_row ? " | " : "| ");
	if (!sheet->rows)
		buffer_printf(&sheet->rule, "|---%s", is_number ? ":" : "");
	sheet->in_row = true;
}

static void csv_append(const char *text, byte_buffer *out)
{
	/* A spreadsheet would run it as a formula. */
	bool is_formula = text[strspn(text, " ")] && strchr("=+-@", text[strspn(text, " ")]);
	const char *quote = strpbrk(text, ",;\"") ? "\"" : "";

	buffer_printf(out, "%s%s", quote, is_formula ? "'" : "");
	for (; *text; text++) {
		if (*text == '"')
			vector_push(out, '"');
		vector_push(out, *text);
	}
	buffer_append(out, quote, strlen(quote));
}

static bool is_markup(const char *start, const char *at)
{
	if (*at == '_')
		return at == start || !isalnum((unsigned char)at[-1]) ||
		       !isalnum((unsigned char)at[1]);
	/* What would make a link, a mention or an emoji. */
	if (*at == ':')
		return at[1] != ':' && (at == start || at[-1] != ':');
	if (*at == '.')
		return at - start >= 3 && !strncasecmp(at - 3, "www", 3);
	return strchr("\\`*[]|~$#@", *at);
}

static void markdown_append(const char *text, byte_buffer *out)
{
	for (const char *at = text; *at; at++) {
		if (at - text >= LONGEST_TEXT && (*at & 0xc0) != 0x80) {
			buffer_printf(out, " (%zu more bytes are left out)", strlen(at));
			return;
		}
		if (strchr("<>&", *at))
			buffer_printf(out, *at == '<' ? "&lt;" : *at == '>' ? "&gt;" : "&amp;");
		else
			buffer_printf(out, "%s%c", is_markup(text, at) ? "\\" : "", *at);
	}
}

/* Empties `line`. Once one doesn't fit, none does, so that what is kept has no gaps. */
static void keep_if_room(struct sheet_part *part, byte_buffer *line, size_t room)
{
	if (part->left_out || part->text.count + line->count > room)
		part->left_out++;
	else
		buffer_append(&part->text, line->at, line->count);
	line->count = 0;
}

static void add_prose(struct sheet_part *part, const char *mark, const char *title,
		      const char *text)
{
	AUTO_VECTOR byte_buffer line = { 0 };

	buffer_printf(&line, "%s", mark);
	if (title) {
		buffer_printf(&line, "**");
		markdown_append(title, &line);
		buffer_printf(&line, ":** ");
	}
	markdown_append(text, &line);
	vector_push(&line, '\n');
	keep_if_room(part, &line, MOST_PROSE_BYTES);
}

void sheet_paragraph(struct sheet *sheet, const char *title, const char *text)
{
	add_prose(&sheet->lead, sheet->lead.text.count ? "\n" : "", title, text);
}

void sheet_quotation(struct sheet *sheet, const char *title, const char *text)
{
	add_prose(&sheet->lead, sheet->lead.text.count ? "\n> " : "> ", title, text);
}

void sheet_list_item(struct sheet *sheet, const char *text)
{
	add_prose(&sheet->lead, "- ", NULL, text);
}

static void put_text(struct sheet *sheet, const char *text, bool is_number)
{
	begin_cell(sheet, is_number);
	(sheet_is_csv(sheet) ? csv_append : markdown_append)(text, &sheet->row);
}

void sheet_text(struct sheet *sheet, const char *text)
{
	put_text(sheet, text, false);
}

void sheet_number(struct sheet *sheet, const char *format, ...)
{
	va_list arguments;

	begin_cell(sheet, true);
	va_start(arguments, format);
	AUTO_FREE char *number = must_vformat(format, arguments);

	va_end(arguments);
	buffer_append(&sheet->row, number, strlen(number));
}

void sheet_number_title(struct sheet *sheet, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	AUTO_FREE char *title = must_vformat(format, arguments);

	va_end(arguments);
	put_text(sheet, title, true);
}

void sheet_end_row(struct sheet *sheet)
{
	buffer_printf(&sheet->row, sheet_is_csv(sheet) ? "\r\n" : " |\n");
	if (!sheet->rows++ && !sheet_is_csv(sheet))
		buffer_printf(&sheet->row, "%s|\n", buffer_string(&sheet->rule));
	if (sheet_is_csv(sheet))
		fwrite(sheet->row.at, 1, sheet->row.count, sheet->out);
	else
		keep_if_room(&sheet->table, &sheet->row, MOST_TABLE_BYTES);
	sheet->row.count = 0;
	sheet->in_row = false;
}

static void put_figure(struct sheet *sheet, enum unit unit, long double value)
{
	if (unit == UNIT_COUNT)
		sheet_number(sheet, "%" PRIu64, (uint64_t)value);
	else if (unit == UNIT_CYCLES)
		sheet_number(sheet, "%.1f", (double)value);
	else
		sheet_number(sheet, sheet_is_csv(sheet) ? "%.4f" : "%.2f%%", (double)value);
}

void sheet_figures(struct sheet *sheet, const u32_vector *events, const char *qualifier,
		   struct shares shares)
{
	const struct workspace *workspace = sheet->workspace;

	each_event(event, workspace, events) {
		const char *name = workspace->profile.catalog.events.at[event].name;

		for (const struct figure *figure = figures; figure->name; figure++) {
			if (figure->overall || !figure_is_present(figure, workspace, event))
				continue;
			if (shares.costs)
				put_figure(sheet, figure->unit, figure->value(&shares, event));
			else if (figure == figures && !sheet_is_csv(sheet))
				sheet_number_title(sheet, "%s%s", name, qualifier);
			else
				sheet_number_title(sheet, "%s%s %s", name, qualifier, figure->name);
		}
	}
}

void sheet_overall_figures(struct sheet *sheet, const char *qualifier, const struct cost *costs)
{
	each_figure(figure, sheet->workspace) {
		if (figure->overall && costs)
			put_figure(sheet, figure->unit, figure->overall(sheet->workspace, costs));
		else if (figure->overall)
			sheet_number_title(sheet, "%s%s",
					   sheet_is_csv(sheet) ? figure->name : figure->title,
					   qualifier);
	}
}

void sheet_reach(struct sheet *sheet, const uint64_t *reach)
{
	AUTO_FREE char *text = reach ? reach_text(*reach) : NULL;

	if (!metrics_have_time(sheet->workspace))
		return;
	if (!reach)
		sheet_number_title(sheet, sheet_is_csv(sheet) ? "reach" : "Reach");
	else if (*reach && sheet_is_csv(sheet))
		sheet_number(sheet, "%" PRIu64, *reach);
	else
		sheet_number(sheet, "%s", text);
}

static void print_part(struct sheet_part *part, const char *what, FILE *out)
{
	fputs(buffer_string(&part->text), out);
	if (part->left_out)
		fprintf(out,
			"\n> The last %zu %s are left out, to fit a job summary. Other formats have them all.\n",
			part->left_out, what);
}

void sheet_finish(struct sheet *sheet)
{
	AUTO(string_vector_free) string_vector notes = { 0 };
	struct sheet_part quotations = { 0 };

	if (sheet_is_csv(sheet))
		return;
	shortfalls_as_sentence(&sheet->workspace->profile, &notes);
	notes_list(sheet->workspace, &notes, &notes);
	vector_each(note, &notes)
		add_prose(&quotations, "\n> ", NULL, *note);
	print_part(&sheet->lead, "lines on gates", sheet->out);
	fputs(sheet->lead.text.count ? "\n" : "", sheet->out);
	print_part(&sheet->table, "rows", sheet->out);
	print_part(&quotations, "warnings", sheet->out);
	vector_free(&quotations.text);
}
