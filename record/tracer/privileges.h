/*
 * privileges: a program that starts while it is traced does without its setuid bit and its file
 * capabilities. If a stop falls on such an exec, the exec is made again, untraced.
 */
#pragma once

#include "record/tracer/tracee.h"

/* Whether the program that the thread has just started should have gained any. */
bool privileges_are_due(uint32_t tid);
/* At the exit from that exec: sets up another like it, to be made once the thread is detached. */
void privileges_repeat_exec(const struct tracee *tracee);
