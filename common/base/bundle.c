#include "common/base/bundle.h"

#include <sys/auxv.h>

#include "common/base/files.h"

char *bundle_find(const char *name)
{
	/* Without /proc, there is still the path that execve() was given. */
	AUTO_FREE char *own = realpath("/proc/self/exe", NULL)
				      ?: realpath((const char *)getauxval(AT_EXECFN), NULL);
	AUTO_FREE char *path = own ? file_path_beside(own, name) : NULL;

	return path && !access(path, F_OK) ? TAKE(path) : NULL;
}

char **bundle_enter(const char *variable, const char *folder)
{
	/* Never freed, as another thread may be in getenv(). */
	string_vector inner = { 0 };
	AUTO_FREE char *name = must_format("../share/prec/%s", folder);
	AUTO_FREE char *path = bundle_find(name);
	char **outer = environ;

	if (!path)
		return outer;
	vector_push(&inner, must_format("%s=%s", variable, path));
	for (char **setting = outer; *setting; setting++)
		vector_push(&inner, *setting);
	vector_push(&inner, NULL);
	environ = inner.at;
	return outer;
}

void bundle_leave(char **outer)
{
	environ = outer;
}
