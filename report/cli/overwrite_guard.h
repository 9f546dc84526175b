/* overwrite_guard: refuses to write over a recording that was likely meant as the input. */
#pragma once

#include "report/cli/options.h"

struct error *overwrite_guard_check(const struct report_options *options);
