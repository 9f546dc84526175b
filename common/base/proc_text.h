/* proc_text: the fields of a thread's files in /proc. The text may be NULL. */
#pragma once

#include <stdint.h>

/* Where field `number`, from 3, of a `stat` begins; or NULL. */
const char *proc_stat_field(const char *stat, int number);
/* That field as a number, or 0. */
uint64_t proc_stat_number(const char *stat, int number);
/* What follows "`name`:" in a `status`, up to the end of the text; or NULL. */
const char *proc_status_field(const char *status, const char *name);
