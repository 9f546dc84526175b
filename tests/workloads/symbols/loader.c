/*
 * loader open LIBRARY...: loads, calls and unloads each in turn, and prints where it was.
 * loader exec PROGRAM: becomes a copy of it in a memfd.
 * loader memfd LIBRARY: loads and calls a copy of it in a memfd, and waits twice for the test.
 */
#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/sendfile.h>

#include "probe.h"

static int copy_to_memfd(const char *path)
{
	int copy = memfd_create("copy", MFD_CLOEXEC);

	if (sendfile(copy, open(path, O_RDONLY), NULL, 1 << 30) <= 0)
		abort();
	return copy;
}

static void *call(const char *path)
{
	void *library = dlopen(path, RTLD_NOW);
	void (*enter)(void) = library ? (void (*)(void))dlsym(library, "enter") : abort;

	dprintf(STDOUT_FILENO, "%p\n", (void *)enter);
	enter();
	return library;
}

int main(int argc, char **argv)
{
	char path[32];

	if (!strcmp(argv[1], "exec"))
		return fexecve(copy_to_memfd(argv[2]), argv + 2, environ);
	map_probe();
	if (!strcmp(argv[1], "memfd")) {
		snprintf(path, sizeof(path), "/proc/self/fd/%d", copy_to_memfd(argv[2]));
		call(path);
		wait_for_test();
		wait_for_test();
		return 0;
	}
	for (int i = 2; i < argc; i++)
		dlclose(call(argv[i]));
	return 0;
}
