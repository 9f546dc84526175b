#include "record/counters/cpu_info.h"

#include "common/base/alloc.h"
#include "common/base/text.h"

/* With hundreds of CPUs, the whole file is slow to make. */
char *cpu_info_read(const char *root)
{
	AUTO_FREE char *path = must_format("%s/proc/cpuinfo", root);
	AUTO(close_file) FILE *file = fopen(path, "re");
	char start[1024] = "";

	return must_strndup(start, file ? fread(start, 1, sizeof(start), file) : 0);
}

char *cpu_info_field(const char *info, const char *name)
{
	AUTO_FREE char *copy = must_strdup(info);

	for (char *rest = copy, *line; (line = strsep(&rest, "\n"));)
		if (!strcmp(text_trim(strsep(&line, ":")), name) && line)
			return must_strdup(text_trim(line));
	return must_strdup("unknown");
}
