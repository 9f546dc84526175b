/* comparison_view: --diff, as text, JSON, CSV or Markdown. */
#pragma once

#include "report/workspace/workspace.h"

void comparison_print(struct workspace *workspace, FILE *out);
