/*
 * derived_nodes: finds what a base has been cast to. See RULE_DERIVED_NODE, RULE_EXTENSION and
 * RULE_VARIANT.
 */
#pragma once

#include "report/recovery/recovery.h"

/* For an access that none of `facts` fits. Adds the fact about that type, if there is just one. */
void derived_nodes_add_fact(const struct analysis *analysis, uint32_t index,
			    struct access_shape shape, struct fact_set *facts);
