/* traced_child: a child to try ptrace on. It never outlives its parent. */
#pragma once

#include <sys/types.h>

/* Starts one that calls `body` over and over, and seizes it. Returns 0 or the errno. */
int traced_child_start(void (*body)(void *context), void *context, pid_t *child);
/* Call after a failure too. */
void traced_child_end(const pid_t *child);
