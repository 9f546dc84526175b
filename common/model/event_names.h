/* event_names: the names that mean the same on every machine. Letter case never matters. */
#pragma once

#include "common/model/event.h"

#define MEM_LOADS "mem-loads"
#define MEM_STORES "mem-stores"
#define MEM_EVENTS "{" MEM_LOADS "," MEM_STORES "}"

struct generic_event {
	uint32_t type; /* PERF_TYPE_SOFTWARE, PERF_TYPE_HARDWARE or PERF_TYPE_HW_CACHE */
	uint64_t config;
};

bool names_find_generic(const char *name, struct generic_event *ret);
/* Of a software or hardware event; or NULL. */
const char *names_usual(uint32_t type, uint64_t config);
/* Appends the usual name of each generic event of that type, and its other names if asked. */
void names_list_generic(uint32_t type, bool with_aliases, string_vector *names);
/* An `r` and a hexadecimal event code. */
bool names_parse_raw(const char *name, uint64_t *ret);
/* ROLE_LOADS, ROLE_STORES, or ROLE_PLAIN for any other name. */
enum event_role names_memory_role(const char *name);
/* Whether this is a software event that user space never raises. */
bool names_is_kernel_only(uint32_t type, uint64_t config);
