/* total_printers: the total change, with which a comparison begins in each format. */
#pragma once

#include "report/views/comparison/comparison.h"
#include "report/views/view.h"

void totals_to_text(const struct comparison *comparison, struct document *document);
void totals_to_markdown(const struct comparison *comparison, struct sheet *sheet);
void totals_to_json(const struct comparison *comparison, json_object *diff);
