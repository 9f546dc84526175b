/* missing_files: how much a table by line or by function can't tell, as binaries are gone. */
#pragma once

#include "report/hist/sort_keys.h"

/* Of the samples of `event` that the filters keep, those that `key` would need such a file for. */
uint64_t period_in_missing_files(struct report *report, const struct sort_key *key, size_t event);
