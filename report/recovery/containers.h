/* containers: traces an access back to the container in which its `via` was read. */
#pragma once

#include "report/recovery/values.h"

/* Extends the `via` of `found` by that container's holder, or else sets `container_argument`. */
void containers_trace(struct analysis *analysis, struct value address,
		      struct recovered_access *found);
