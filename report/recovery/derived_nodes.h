/* derived_nodes: finds the node that a container has cast its base to. See RULE_DERIVED_NODE. */
#pragma once

#include "report/recovery/recovery.h"

/* For an access that none of `facts` fits. Adds the fact about the node, if there is just one. */
void derived_nodes_add_fact(const struct analysis *analysis, uint32_t index,
			    struct access_shape shape, struct fact_set *facts);
