/* findings_view: prints contention or advice, in the format that the options ask for. */
#pragma once

#include "report/workspace/workspace.h"

void findings_print_contention(struct workspace *workspace, FILE *out);
void findings_print_advice(struct workspace *workspace, FILE *out, string_vector *notes);
