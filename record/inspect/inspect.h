/*
 * inspect: prec --list and prec --check. Both find their answers by opening events, on the calling
 * thread or on one CPU, and never enable any.
 */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "record/counters/kernel.h"

/* The events that this user can sample here, by kind. */
void inspect_list_events(const struct kernel *kernel, FILE *out);
/* What this machine and user allow, and how to get the rest. False if nothing can be recorded. */
bool inspect_machine(const struct kernel *kernel, FILE *out);
