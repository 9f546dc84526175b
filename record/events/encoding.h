/*
 * encoding: finds the numbers by which the kernel knows a typed event. The plain names mem-loads
 * and mem-stores are left to memory_sources.
 */
#pragma once

#include "common/model/event.h"
#include "record/events/pmu.h"
#include "record/events/syntax.h"

struct encoding {
	uint32_t type;
	struct pmu_config config; /* for a breakpoint, the last two are its address and length */
	uint32_t breakpoint_access;
	const struct pmu *pmu; /* NULL if sysfs has no say in it */
	enum event_source source;
	enum event_role role;
};

typedef VECTOR(struct encoding) encoding_vector;

/* Appends one encoding for each PMU that has the event. Tracefs is sought under `root`. */
struct error *encoding_find(const char *root, const struct pmus *pmus,
			    const struct typed_event *event, encoding_vector *encodings);
/* Appends what one alias of a PMU stands for, with `terms` in place of its values. */
struct error *encoding_add_alias(const struct pmu *pmu, const char *alias, const term_vector *terms,
				 encoding_vector *encodings);
/* For events that have no fields: an error if there is a term other than `allowed`, or NULL. */
struct error *encoding_refuse_terms(const term_vector *terms, const char *allowed);
