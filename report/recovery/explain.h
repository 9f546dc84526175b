/* explain: puts into words how the analysis came to its answer for one access. */
#pragma once

#include "report/recovery/recovery.h"

/* Appends lines for what recovery_access() gives. Addresses in them count from the origin. */
void explain_access(struct analysis *analysis, uint32_t index, uint32_t number,
		    string_vector *lines);
/* As those lines and prec-types(7) have it. */
const char *explain_rule_name(enum rule rule);
