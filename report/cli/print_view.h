/* print_view: builds the model that the options ask for, and prints it in their format. */
#pragma once

#include "report/workspace/workspace.h"

/* Appends to `notes` what the user should be told besides, such as why the report is empty. */
void print_view(struct workspace *workspace, FILE *out, string_vector *notes);
