/* sheet: rows of cells, as CSV or as a Markdown table. In both, a name stays plain text. */
#pragma once

#include "report/output/figures.h"

/* Of Markdown, which is held back until all is known, and has only so much room. */
struct sheet_part {
	byte_buffer text;
	size_t left_out;
};

/* Zero it but for the first two. The first row is the titles. */
struct sheet {
	struct workspace *workspace; /* whose format it has */
	FILE *out;
	size_t rows;
	byte_buffer rule; /* the line under Markdown's titles */
	byte_buffer row;
	bool in_row;
	struct sheet_part lead;
	struct sheet_part table;
};

void sheet_free(struct sheet *sheet);
/* `text` must be printable. */
void sheet_text(struct sheet *sheet, const char *text);
PRINTF_LIKE(2) void sheet_number(struct sheet *sheet, const char *format, ...);
/* The title of a column of numbers. */
PRINTF_LIKE(2) void sheet_number_title(struct sheet *sheet, const char *format, ...);
void sheet_end_row(struct sheet *sheet);

/* The columns of figures. `events` NULL means all; with no costs, it writes the titles. */
void sheet_figures(struct sheet *sheet, const u32_vector *events, const char *qualifier,
		   struct shares shares);
/* The same for those of all events together, which come last. */
void sheet_overall_figures(struct sheet *sheet, const char *qualifier, const struct cost *costs);
/* Likewise, with NULL for the title. */
void sheet_reach(struct sheet *sheet, const uint64_t *reach);
/* These go before a Markdown table. CSV has no place for them. */
void sheet_paragraph(struct sheet *sheet, const char *title, const char *text);
void sheet_quotation(struct sheet *sheet, const char *title, const char *text);
void sheet_list_item(struct sheet *sheet, const char *text);
/* Prints the Markdown, and under it the notes, since a CI job's summary has no standard error. */
void sheet_finish(struct sheet *sheet);

static inline bool sheet_is_csv(const struct sheet *sheet)
{
	return sheet->workspace->display.format == FORMAT_CSV;
}
