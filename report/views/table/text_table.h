/* text_table: prints a hist, a line at a time, since it can have millions. */
#pragma once

#include "report/views/table/hist.h"

void text_print_hist(const struct hist *hist, FILE *out);
