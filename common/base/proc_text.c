#include "common/base/proc_text.h"

#include "common/base/vector.h"

const char *proc_stat_field(const char *stat, int number)
{
	/* The second is a name, which may hold anything. */
	const char *space = stat ? strrchr(stat, ')') : NULL;

	for (int passed = 2; space && passed < number; passed++)
		space = strchr(space + 1, ' ');
	return space ? space + 1 : NULL;
}

uint64_t proc_stat_number(const char *stat, int number)
{
	return strtoull(proc_stat_field(stat, number) ?: "", NULL, 10);
}

const char *proc_status_field(const char *status, const char *name)
{
	AUTO_FREE char *label = must_format("\n%s:", name);
	const char *line = status ? strstr(status, label) : NULL;

	return line ? line + strlen(label) : NULL;
}
