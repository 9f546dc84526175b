/* access_shape: what an instruction, and those right after it, reveal about the data it touches. */
#pragma once

#include "common/arch/x86_64/x86_64.h"
#include "common/flow/flow_graph.h"
#include "report/debuginfo/types/layout.h"

struct access_shape access_shape_of(const struct flow_graph *graph, uint32_t index);
