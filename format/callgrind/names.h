/* names: what callgrind's names for functions and events mean. */
#pragma once

#include "common/model/event.h"

/*
 * The name as prep would show that function's symbol: without callers, depth of recursion, version,
 * parameters or return type. "" if callgrind had none. The caller frees it.
 */
RETURNS_NONNULL char *callgrind_function_name(const char *written);
/* ROLE_OTHER for an event that isn't known to be about data. */
enum event_role callgrind_event_role(const char *name);

/* How far the accesses that an event counts had to go. */
enum callgrind_depth {
	DEPTH_NONE, /* it counts no accesses */
	DEPTH_ANY,
	DEPTH_PAST_L1,
	DEPTH_PAST_LAST_LEVEL,
};

enum callgrind_depth callgrind_event_depth(const char *name);
