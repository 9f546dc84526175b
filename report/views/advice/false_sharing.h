/* false_sharing: which members of a struct need cache lines of their own. */
#pragma once

#include "report/views/advice/arrangement.h"
#include "report/views/contention/contention.h"

/* Sets `users`, `group` and `fills_lines`, and returns the cost of the sharing that they end. */
struct cost false_sharing_mark(struct arrangement *arrangement,
			       const struct contention *contention);
