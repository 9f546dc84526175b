#include "report/cli/report_options.h"

const char *const percent_type_names[] = { "local-period", "global-period", "local-hits",
					   "global-hits", NULL };
