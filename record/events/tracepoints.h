/* tracepoints: finds them in tracefs. Names match in any letter case. */
#pragma once

#include "common/base/error.h"
#include "common/base/vector.h"

/* The number that goes in a perf_event_attr's config. */
struct error *tracepoints_find(const char *root, const char *system, const char *name,
			       uint64_t *ret);
/* Appends SYSTEM:NAME for each one that this user can look up, in order. */
struct error *tracepoints_list(const char *root, string_vector *names);
/* Appends what a filter of the tracepoint with that number may test. */
void tracepoints_list_fields(const char *root, uint64_t number, string_vector *fields);
