/* type_search: matches a type against a name as a user would type it. */
#pragma once

#include "common/base/nearest_name.h"
#include "common/base/text.h"
#include "report/types/type.h"

/*
 * `wanted` may leave out "struct", the namespaces or the template arguments, be a typedef, hold
 * wildcards, or differ in case. `label` is the type as reports show it.
 */
bool type_search_matches(const char *wanted, const struct type *type, const char *label);
void type_search_offer(struct nearest_name *nearest, const struct type *type);
