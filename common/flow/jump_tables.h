/* jump_tables: finds where the indirect jumps of switch statements and computed gotos lead. */
#pragma once

#include "common/flow/flow_graph.h"

/* Fills graph->tables and marks their targets. The direct jumps must be linked already. */
void jump_tables_link(struct flow_graph *graph, struct binary *binary);
