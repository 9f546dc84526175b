#include "common/resolver/runtimes/libc.h"

#include <string.h>

#include "common/base/text.h"

bool libc_starts_program_at(const char *name)
{
	return !strcmp(name, "main") || !strcmp(name, "start_thread") ||
	       !strcmp(name, "__libc_start_call_main");
}

bool libc_clones_in(const char *name)
{
	return !strcmp(name, "__clone");
}

bool libc_may_start_thread_in(const char *path, const char *name)
{
	name += strspn(name, "_");
	return *name ? !strcmp(name, "clone") || !strcmp(name, "clone3") ||
			       !strcmp(name, "thread_start")
		     : text_starts_with(text_base_name(path), "libc.so");
}

bool libc_switches_stacks_in(const char *name)
{
	return !strcmp(name + strspn(name, "_"), "swapcontext");
}
