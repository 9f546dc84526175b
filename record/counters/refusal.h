/*
 * refusal: says why perf_event_open failed and what to do about it. One errno covers many causes,
 * so this may open variants of the event, disabled, to tell them apart.
 */
#pragma once

#include "common/resolver/stream.h"
#include "record/counters/machine.h"

struct refusal {
	int number;	   /* the errno */
	const char *label; /* the event's name */
	const struct stream *stream;
	pid_t tid;
	int cpu;
	bool follows_leader;
};

/* The error carries the errno. */
RETURNS_NONNULL struct error *refusal_explain(const struct machine *machine,
					      const struct refusal *refusal);

/* Causes and remedies, for the caller to put context before. */
RETURNS_NONNULL struct error *refusal_of_everything(const struct machine *machine);
RETURNS_NONNULL struct error *refusal_of_kernel(const struct machine *machine);
RETURNS_NONNULL struct error *refusal_of_all_cpus(const struct machine *machine);
RETURNS_NONNULL struct error *refusal_of_hardware(void);
struct error *refusal_of_silent_pmu(void);
