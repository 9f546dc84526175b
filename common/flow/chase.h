/*
 * chase: tells whether a load follows a chain, as "p = p->next" and "i = next[i]" do, so that what
 * it loaded says where it will load from next.
 */
#pragma once

#include "common/flow/flow_graph.h"

/* Whether instruction `index` loads `reg` with a value that comes round to it again in `reg`. */
bool chase_is_link(const struct flow_graph *graph, uint32_t index, uint8_t reg);
