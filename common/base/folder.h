/* folder: the names in a folder of sysfs, tracefs or /proc. */
#pragma once

#include "common/base/vector.h"

/* Appends, sorted, the names that don't start with a dot. On failure, errno has the cause. */
PRINTF_LIKE(2) bool folder_list(string_vector *names, const char *path_format, ...);
/* The same for the names that are numbers. */
bool folder_list_numbers(u32_vector *numbers, const char *path);
/* The one of `names` that is `typed`, or else differs only in letter case; or NULL. */
const char *folder_match(const string_vector *names, const char *typed);
bool folder_exists(const char *path);
