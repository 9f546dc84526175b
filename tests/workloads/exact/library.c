/* Cases in a shared library, where variables are reached through the GOT. */
#include "cases.h"

struct OWN_PAGES arena {
	char *next;
	long allocations;
};

struct library_state library_state;
_Thread_local struct arena thread_arena;

/* Expect: struct library_state.failures */
CASE void through_the_got(void)
{
	library_state.failures++;
}

/* The address comes from __tls_get_addr. */
/* Expect: struct arena.allocations */
CASE long dynamic_thread_local(void)
{
	return thread_arena.allocations;
}

void run_library(void)
{
	evict(&library_state);
	through_the_got();
	evict(&thread_arena);
	keep(dynamic_thread_local());
}
