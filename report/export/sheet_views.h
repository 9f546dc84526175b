/* sheet_views: the table and the data types, as CSV or Markdown. */
#pragma once

#include "report/hist/hist.h"
#include "report/members/type_report.h"

void sheet_print_hist(const struct hist *hist, FILE *out);
void sheet_print_types(const struct type_report *types, FILE *out);
