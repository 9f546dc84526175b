#include "report/output/sheet.h"

#include <ctype.h>
#include <inttypes.h>

void sheet_free(struct sheet *sheet)
{
	vector_free(&sheet->rule);
}

static void begin_cell(struct sheet *sheet, bool is_number)
{
	if (sheet->format == FORMAT_CSV)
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
	(sheet->format == FORMAT_CSV ? csv_print : markdown_print)(text, sheet->out);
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
	fputs(sheet->format == FORMAT_CSV ? "\r\n" : " |\n", sheet->out);
	if (!sheet->rows++ && sheet->format == FORMAT_MARKDOWN)
		fprintf(sheet->out, "%s|\n", buffer_string(&sheet->rule));
	sheet->in_row = false;
}

static void put_count(struct sheet *sheet, const char *event, const char *qualifier,
		      const char *what, const uint64_t *count)
{
	if (count)
		sheet_number(sheet, "%" PRIu64, *count);
	else
		sheet_number_title(sheet, "%s%s %s", event, qualifier, what);
}

void sheet_costs(struct sheet *sheet, const struct workspace *workspace, const u32_vector *events,
		 const char *qualifier, const struct cost *costs, const struct cost *wholes)
{
	bool is_csv = sheet->format == FORMAT_CSV;

	for (size_t i = 0; i < (events ? events->count : workspace_event_count(workspace)); i++) {
		size_t event = events ? events->at[i] : i;
		const char *name = workspace->profile.catalog.events.at[event].name;

		if (costs)
			sheet_number(sheet, is_csv ? "%.4f" : "%.2f%%",
				     percent_of(costs[event].period, wholes[event].period));
		else
			sheet_number_title(sheet, "%s%s%s", name, qualifier,
					   is_csv ? " percent" : "");
		if (is_csv || workspace->show_samples)
			put_count(sheet, name, qualifier, "samples",
				  costs ? &costs[event].samples : NULL);
		if (is_csv)
			put_count(sheet, name, qualifier, "period",
				  costs ? &costs[event].period : NULL);
		if (workspace->profile.totals[event].weight && costs)
			sheet_number(sheet, "%.1f", cost_latency(costs[event]));
		else if (workspace->profile.totals[event].weight)
			sheet_number_title(sheet, "%s%s latency", name, qualifier);
	}
}
