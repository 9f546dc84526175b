/* sheet_views: the table and the data types, as CSV or Markdown. */
#pragma once

#include "report/views/members/type_report.h"
#include "report/views/table/hist.h"

void sheet_print_hist(const struct hist *hist, FILE *out);
void sheet_print_types(const struct type_report *types, FILE *out);
