/* findings_view: prints contention or advice, in the format that the options ask for. */
#pragma once

#include "report/workspace/workspace.h"

void findings_print_contention(struct report *report, FILE *out);
void findings_print_advice(struct report *report, FILE *out, string_vector *notes);
