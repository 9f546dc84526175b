/* link: the memory that prec shares with its sampling process. Private to this folder. */
#pragma once

#include <linux/perf_event.h>
#include <stdatomic.h>

#include "record/events/plan.h"

/* The first stream only tracks. The id of each is its index plus one. */
struct linked_stream {
	uint64_t sample_type;
	uint64_t registers;
	uint32_t stack_bytes;
};

/* Why a thread that ran was left alone. */
enum omission {
	OMITTED_PROTECTED,
	OMITTED_FOR_DEBUGGER,
	OMITTED_32_BIT,
	OMISSION_COUNT
};

enum link_state {
	LINK_PAUSED,
	LINK_SAMPLING,
	LINK_OVER,
};

struct link {
	/* From prec, which sets the rest before `period`, and that before the command runs. */
	_Atomic enum link_state state;
	_Atomic uint32_t
		stretch; /* counts the changes of state, as no sample may reach across one */
	_Atomic uint64_t period;
	struct linked_stream streams[MOST_EVENTS + 1];
	size_t stream_count;
	uint32_t stack_bytes; /* the most that any stream takes */
	bool wants_data_mappings;
	bool follows_children;
	pid_t recorder;
	struct perf_event_mmap_page *ring; /* as the kernel's: its data follows, a page later */
	size_t ring_size;
	/* From the sampling process. */
	_Atomic uint64_t lost;
	_Atomic uint64_t omitted[OMISSION_COUNT]; /* CPU time */
};
