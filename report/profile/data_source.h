/* data_source: where a PEBS or IBS sample's data came from. */
#pragma once

#include "common/base/macros.h"

/* Such as "L2 hit" or "remote RAM hit"; "N/A" if it doesn't say. The caller frees it. */
char *data_source_level(uint64_t data_source);
/* Whether `pattern` matches any name that the above can give. */
bool data_source_has_level(const char *pattern);
bool data_source_is_store(uint64_t data_source);
/* Whether the line was found modified in another core's cache. */
bool data_source_is_hitm(uint64_t data_source);
