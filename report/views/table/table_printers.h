/* table_printers: a hist in each format. They take it as `void *`, to fit struct view. */
#pragma once

#include "report/views/table/hist.h"
#include "report/views/view.h"

void table_to_text(void *model, struct document *document);
void table_to_json(void *model, json_object *object);
void table_to_sheet(void *model, struct sheet *sheet);
void table_to_page(void *model, json_object *object);

/* The rows that the page has room for, in its order: each comes after its parent. */
struct page_rows {
	u32_vector ids;
	uint32_t *places; /* by id; NO_ID if it is left out */
	size_t place_count;
	double least; /* percent */
};

struct page_rows page_rows_choose(const struct hist *hist);
void page_rows_free(struct page_rows *rows);
