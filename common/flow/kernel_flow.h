/*
 * kernel_flow: corrects a kernel function's instructions for what their bytes don't show: thunks,
 * tracing hooks, static keys, warnings, fault handlers and patches. Private to flow_graph.
 */
#pragma once

#include "common/flow/flow_graph.h"

/* Call before linking the graph. Appends the addresses that control may reach unseen. */
void kernel_flow_correct(struct flow_graph *graph, struct binary *binary, u64_vector *entrances);
/* Call after linking. Whether the bytes hold a kprobe's breakpoint, or have been freed. */
bool kernel_flow_is_spoiled(const struct flow_graph *graph, const struct binary *binary);
