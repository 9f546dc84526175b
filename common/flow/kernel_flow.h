/*
 * kernel_flow: corrects a kernel function's instructions for what their bytes don't show: thunks,
 * tracing hooks, static keys, warnings, fault handlers and patches. Private to flow_graph.
 */
#pragma once

#include "common/flow/flow_graph.h"

/* Before the graph is linked. Appends the addresses that control may reach unseen to `entrances`.
 */
void kernel_flow_correct(struct flow_graph *graph, struct binary *binary, u64_vector *entrances);
/* After it. Whether the bytes are not the function's own: a probe is in them, or they were freed.
 */
bool kernel_flow_is_spoiled(const struct flow_graph *graph, const struct binary *binary);
