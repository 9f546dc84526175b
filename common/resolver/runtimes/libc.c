#include "common/resolver/runtimes/libc.h"

#include <string.h>

bool libc_starts_program_at(const char *name)
{
	return !strcmp(name, "main") || !strcmp(name, "start_thread") ||
	       !strcmp(name, "__libc_start_call_main");
}

bool libc_switches_stacks_in(const char *name)
{
	return !strcmp(name + strspn(name, "_"), "swapcontext");
}
