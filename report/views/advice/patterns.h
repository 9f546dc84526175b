/* patterns: says how a type comes to miss, and what may help, where no layout does. */
#pragma once

#include "report/views/advice/advice.h"

extern const struct pattern_name {
	const char *name; /* in JSON */
	const char *how;  /* behind "uses a and b" */
	const char *what;
	const char *remedy;
} pattern_names[PATTERN_COUNT];

/* What a percentage of `whole` in struct usages is of, as in "12% of the run". */
const char *patterns_whole(const struct advice *advice);
/* Adds to the advice's patterns, unless it is not known. */
void patterns_describe(struct advice *advice, const struct type_usage *usage,
		       struct subject subject);
