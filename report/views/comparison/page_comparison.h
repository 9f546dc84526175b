/* page_comparison: the rows of a comparison that the page has room for. */
#pragma once

#include "report/views/comparison/total_printers.h"

void comparison_to_page(void *model, json_object *object);
