/* event: what one column of a report counts. The enums' values are part of the file format. */
#pragma once

#include "common/base/vector.h"

enum event_source {
	SOURCE_UNKNOWN,
	SOURCE_TIMER, /* cpu-clock and task-clock, and memory events made from them */
	SOURCE_PEBS,
	SOURCE_IBS,
	SOURCE_HARDWARE, /* any other event of a PMU */
	SOURCE_SOFTWARE,
	SOURCE_TRACEPOINT,
	SOURCE_BREAKPOINT,
	SOURCE_CALLGRIND, /* stored as a flag, which version 1 of the format allows to be new */
	SOURCE_COUNT,
};

enum event_role {
	ROLE_PLAIN,
	ROLE_LOADS,
	ROLE_STORES,
	ROLE_OTHER, /* not about data: the timer's other ticks, or a count of instructions */
	ROLE_COUNT,
};

enum event_flag {
	EVENT_NO_USER = 1,
	EVENT_NO_KERNEL = 2,
	EVENT_HAS_STACKS = 4,
	EVENT_IS_WAITING = 8, /* its periods are nanoseconds off the CPU */
};

struct event {
	const char *name;   /* as the user typed it */
	uint8_t source;	    /* enum event_source */
	uint8_t role;	    /* enum event_role */
	uint8_t flags;	    /* enum event_flag */
	uint64_t frequency; /* samples a second that were asked for, or 0 */
	uint64_t period;    /* events a sample that were asked for, or 0 */
};

typedef VECTOR(struct event) event_vector;

/* Whether its samples belong in a sum of what accesses to memory cost. */
static inline bool event_is_about_memory(const struct event *event)
{
	return event->role != ROLE_OTHER && !(event->flags & EVENT_IS_WAITING);
}

/* Whether it was counted in full, and not sampled. A period is then a count. */
static inline bool event_is_counted(const struct event *event)
{
	return event->source == SOURCE_CALLGRIND;
}

const char *event_source_name(enum event_source source);
