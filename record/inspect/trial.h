/* trial: what --list and --check share. */
#pragma once

#include "record/counters/setup.h"

/* Settles `list`, or the default event if that is NULL, as for a command of this user's. */
struct error *trial_settle(const struct machine *machine, const char *list, struct setup *setup);
