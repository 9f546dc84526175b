/* table_printers: a hist in each format. They take it as `void *`, to fit struct view. */
#pragma once

#include "report/views/table/hist.h"
#include "report/views/view.h"

void table_to_text(void *model, struct document *document);
void table_to_json(void *model, json_object *object);
void table_to_sheet(void *model, struct sheet *sheet);
