/* type_printers: a type_report in each format. They take it as `void *`, to fit struct view. */
#pragma once

#include "report/views/members/type_report.h"
#include "report/views/view.h"

/* A line's section is a type_entry, and its subject a member_node. */
void types_to_text(void *model, struct document *document);
void types_to_json(void *model, json_object *object);
void types_to_sheet(void *model, struct sheet *sheet);
void types_to_page(void *model, json_object *object);

/* page_types.c. The page has fewer of these than the JSON. */
size_t listed_uses(const struct type_report *types, const struct member_node *node);
bool member_is_listed(const struct type_report *types, const struct member_node *parent,
		      const struct member_node *member);
