#include "report/output/sheet.h"

#include <ctype.h>
#include <inttypes.h>

#include "report/workspace/shortfalls.h"

void sheet_free(struct sheet *sheet)
{
	vector_free(&sheet->rule);
}

static void begin_cell(struct sheet *sheet, bool is_number)
{
	if (sheet_is_csv(sheet))
		fputs(sheet->in_row ? "," : "", sheet->out);
	else
		fputs(sheet->in_row ? " | " : "| ", sheet->out);
	if (!sheet->rows)
		buffer_printf(&sheet->rule, "|---%s", is_number ? ":" : "");
	sheet->in_row = true;
}

static void csv_print(const char *text, FILE *out)
{
	/* A spreadsheet would run it as a formula. */
	bool is_formula = text[strspn(text, " ")] && strchr("=+-@", text[strspn(text, " ")]);
	const char *quote = strpbrk(text, ",;\"") ? "\"" : "";

	fprintf(out, "%s%s", quote, is_formula ? "'" : "");
	for (; *text; text++) {
		if (*text == '"')
			fputc('"', out);
		fputc(*text, out);
	}
	fputs(quote, out);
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

static void markdown_print(const char *text, FILE *out)
{
	for (const char *at = text; *at; at++) {
		if (strchr("<>&", *at))
			fputs(*at == '<' ? "&lt;" : *at == '>' ? "&gt;" : "&amp;", out);
		else
			fprintf(out, "%s%c", is_markup(text, at) ? "\\" : "", *at);
	}
}

static void put_text(struct sheet *sheet, const char *text, bool is_number)
{
	begin_cell(sheet, is_number);
	(sheet_is_csv(sheet) ? csv_print : markdown_print)(text, sheet->out);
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
	vfprintf(sheet->out, format, arguments);
	va_end(arguments);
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
	fputs(sheet_is_csv(sheet) ? "\r\n" : " |\n", sheet->out);
	if (!sheet->rows++ && !sheet_is_csv(sheet))
		fprintf(sheet->out, "%s|\n", buffer_string(&sheet->rule));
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

void sheet_add_notes(struct sheet *sheet)
{
	AUTO(string_vector_free) string_vector notes = { 0 };

	if (sheet_is_csv(sheet))
		return;
	shortfalls_as_sentence(&sheet->workspace->profile, &notes);
	notes_list(sheet->workspace, &notes, &notes);
	vector_each(note, &notes) {
		fputs("\n> ", sheet->out);
		markdown_print(*note, sheet->out);
		fputc('\n', sheet->out);
	}
}
