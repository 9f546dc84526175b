/* pmu: the performance monitoring units that sysfs describes. Names match in any letter case. */
#pragma once

#include "common/base/error.h"
#include "common/base/vector.h"

/* The config, config1 and config2 of a perf_event_attr. */
struct pmu_config {
	uint64_t words[3];
};

struct pmu {
	char *name;
	char *path;
	uint32_t type;
	bool is_core;	 /* it counts the generic hardware events */
	bool lists_cpus; /* it works only on `cpus`, which may be none */
	u32_vector cpus;
	uint32_t max_precise;
	string_vector aliases; /* the names in events/ */
	string_vector fields;  /* the names in format/ */
};

struct pmus {
	VECTOR(struct pmu) all; /* by name */
	size_t cores;		/* 0 in most virtual machines, 2 or more on a hybrid CPU */
};

/* Fills a zeroed `pmus`. Without sysfs there are none. */
void pmus_discover(const char *root, struct pmus *pmus);
void pmus_free(struct pmus *pmus);
const struct pmu *pmus_find(const struct pmus *pmus, const char *name);

bool pmu_has_alias(const struct pmu *pmu, const char *alias);
bool pmu_has_field(const struct pmu *pmu, const char *field);
bool pmu_is_ibs(const struct pmu *pmu);
/* Replaces the bits of a field that the PMU has. Every PMU has config, config1 and config2. */
struct error *pmu_set_field(const struct pmu *pmu, const char *field, uint64_t value,
			    struct pmu_config *config);
/*
 * Sets the fields that an alias of the PMU stands for. Appends to `unset` those whose values the
 * alias leaves to the user.
 */
struct error *pmu_set_alias(const struct pmu *pmu, const char *alias, struct pmu_config *config,
			    string_vector *unset);
