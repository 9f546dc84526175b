/* table_layout: the lines of a hist as text, for any view that has lines. */
#pragma once

#include "report/output/figures.h"
#include "report/views/table/hist.h"

/* A column of any figure but the first. */
struct later_column {
	const struct figure *figure; /* NULL for the reach */
	size_t event;
	bool is_inclusive;
	char *title;
	size_t width;
};

struct table_layout {
	const struct hist *hist;

	u32_vector events;    /* that have columns */
	string_vector titles; /* of the columns of percentages */
	u32_vector widths;
	VECTOR(struct later_column) later;
	u32_vector key_widths;
	size_t deepest_indent;
	bool is_compact;
};

/* `layout` must be zeroed. `columns` is the screen's width, or SIZE_MAX. */
void table_layout_measure(struct table_layout *layout, const struct hist *hist, size_t columns);
/* For a screen: nested keys share one column, and flat ones are cut to leave room for the last. */
void table_layout_compact(struct table_layout *layout, size_t columns);
void table_layout_free(struct table_layout *layout);

/* Each of these appends one line, without its end. The titles begin two columns in. */
void table_layout_titles(const struct table_layout *layout, bool as_dots, byte_buffer *line);

void table_layout_row(const struct table_layout *layout, uint32_t row, byte_buffer *line);
void table_layout_call(const struct table_layout *layout, uint32_t row, enum tree_kind kind,
		       const struct call_node *node, size_t indent, byte_buffer *line);
/* How far a node's children stand in from it: a call that has no alternative stays in line. */
size_t table_layout_call_step(const struct call_node *node, size_t siblings);
