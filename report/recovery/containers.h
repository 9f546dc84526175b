/* containers: traces an address back to the container or the argument that it came from. */
#pragma once

#include "report/recovery/values.h"

/* Extends the `via` of `found` by that container's holder, or else sets `container_argument`. */
void containers_trace(struct analysis *analysis, struct value address,
		      struct recovered_access *found);
/* Whether the address may be an argument plus a number, so that a caller is worth asking. */
bool containers_may_be_argument(struct analysis *analysis, struct value address);
