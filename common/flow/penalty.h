/*
 * penalty: where the time lost to a mispredicted branch lands. Nothing retires until the right path
 * has been fetched, so ticks fall on its first instruction, and then on its first load.
 */
#pragma once

#include "common/flow/flow_graph.h"

/* SITE_AFTER_BRANCH, SITE_NEAR_BRANCH or 0, for the access that instruction `index` makes. */
uint8_t penalty_site_flags(const struct flow_graph *graph, uint32_t index);
