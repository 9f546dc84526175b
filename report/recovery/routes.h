/* routes: which accesses of a function go to the same object, and how it gets to the next object.
 */
#pragma once

#include "report/recovery/values.h"

/* For an access of instruction `index` to `address`; `is_indexed` in an array inside the object. */
struct route route_find(struct analysis *analysis, uint32_t index, struct value address,
			bool is_indexed);
