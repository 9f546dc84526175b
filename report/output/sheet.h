/* sheet: rows of cells, as CSV or as a Markdown table. In both, a name stays plain text. */
#pragma once

#include "report/workspace/workspace.h"

/* Zero it but for the first two. The first row is the titles. */
struct sheet {
	enum output_format format;
	FILE *out;
	size_t rows;
	byte_buffer rule; /* the line under Markdown's titles */
	bool in_row;
};

void sheet_free(struct sheet *sheet);
/* `text` must be printable. */
void sheet_text(struct sheet *sheet, const char *text);
PRINTF_LIKE(2) void sheet_number(struct sheet *sheet, const char *format, ...);
/* The title of a column of numbers. */
PRINTF_LIKE(2) void sheet_number_title(struct sheet *sheet, const char *format, ...);
void sheet_end_row(struct sheet *sheet);

/* The columns of one set of costs. `events` NULL means all; `costs` NULL writes the titles. */
void sheet_costs(struct sheet *sheet, const struct workspace *workspace, const u32_vector *events,
		 const char *qualifier, const struct cost *costs, const struct cost *wholes);
