/* cpu_info: what /proc/cpuinfo says of the first CPU. The caller frees the results. */
#pragma once

/* `root` is as in struct kernel. Empty if it can't be read. */
char *cpu_info_read(const char *root);
/* "unknown" if there is no such field. */
char *cpu_info_field(const char *info, const char *name);
