/* type_printers: a type_report in each format. They take it as `void *`, to fit struct view. */
#pragma once

#include "report/views/members/type_report.h"
#include "report/views/view.h"

/* A line's section is a type_entry, and its subject a member_node. */
void types_to_text(void *model, struct document *document);
void types_to_json(void *model, json_object *object);
void types_to_sheet(void *model, struct sheet *sheet);
