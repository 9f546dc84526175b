/* tracing: when ptrace stands in for perf_event_open, and which events it can give. */
#pragma once

#include "record/counters/counters.h"
#include "record/counters/machine.h"

/* Sets whether to use ptrace. Fails if neither way can work. */
struct error *tracing_choose(const struct kernel *kernel, enum sampler wanted, bool follows_command,
			     bool *ret);
/* Turns a machine that refuses perf_event_open to ptrace, or says why nothing can be recorded. */
struct error *tracing_fall_back(struct machine *machine);
/* NULL if the tracer can give that one of `streams`, beside those before it. */
struct error *tracing_check_stream(const struct machine *machine, const stream_vector *streams,
				   size_t index, const char *label);
/* Adds why perf_event_open is not used, and how to get it. */
struct error *tracing_explain(const struct machine *machine, struct error *error);
