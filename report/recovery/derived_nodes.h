/*
 * derived_nodes: finds what a base has been cast to. See RULE_DERIVED_NODE, RULE_EXTENSION,
 * RULE_VARIANT, RULE_TABLE_HEAD and RULE_BARE_NODE.
 */
#pragma once

#include "report/recovery/recovery.h"

/* For an access that none of `facts` fits. Adds the fact about that type, if there is just one. */
void derived_nodes_add_fact(const struct analysis *analysis, uint32_t index,
			    struct access_shape shape, struct fact_set *facts);
/* RULE_BARE_NODE, for an access that still has no type. The reading is of no member. */
bool derived_nodes_read_bare(struct fact_set *facts, struct reading *ret);
/* RULE_TABLE_HEAD, for an address that is about to move by some multiple of `stride`. */
void derived_nodes_replace_heads(const struct analysis *analysis, uint64_t stride,
				 struct fact_set *facts);
