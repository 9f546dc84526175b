/* libc: where the C library hands a thread over to the program, or to another fiber. */
#pragma once

#include <stdbool.h>

/* Whether all that lies outside the function of this name is the C library's start-up. */
bool libc_starts_program_at(const char *name);
/* Whether the function's only call is the one that starts a thread. */
bool libc_clones_in(const char *name);
/* For a function that has no caller. Without its debug file, glibc's has no name. */
bool libc_may_start_thread_in(const char *path, const char *name);
/* Whether the function changes stacks, which its unwind table doesn't tell. */
bool libc_switches_stacks_in(const char *name);
