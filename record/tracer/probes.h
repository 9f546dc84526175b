/* probes: what /proc says of one thread, which is neither stopped nor woken for it. */
#pragma once

#include "common/resolver/tasks.h"

/* Its files stay open, as they are read at each tick. */
struct probe {
	uint32_t pid, tid;
	int stat, schedstat; /* or -1 */
};

/* It moves whenever the thread runs, but `time` lags by up to a scheduler tick until it stops. */
struct thread_clock {
	uint64_t time;	/* on a CPU, in nanoseconds */
	uint64_t turns; /* on a CPU; 0 if the kernel doesn't count them */
};

enum image_kind {
	IMAGE_NONE, /* it is in the middle of an exec, or has exited */
	IMAGE_PROTECTED,
	IMAGE_32_BIT,
	IMAGE_USUAL,
};

struct thread_state {
	char comm[COMM_SIZE];
	bool is_runnable;
	bool has_execed;     /* since its fork */
	bool exits_silently; /* its parent gets no SIGCHLD */
	uint32_t cpu;
	enum image_kind image_kind;
	uint64_t image; /* changes at an exec */
	uint64_t mapped_bytes;
	uint64_t faults;    /* page faults so far */
	uint64_t user_time; /* estimated from the scheduler's ticks, and cut to 10 ms */
};

static inline struct probe probe_of(uint32_t pid, uint32_t tid)
{
	return (struct probe){ pid, tid, -1, -1 };
}

/* Call once. Raises the limit on open files. */
void probes_init(void);
/* These give false if the thread has gone. */
bool probe_read_clock(struct probe *probe, struct thread_clock *ret);
bool probe_read_state(struct probe *probe, struct thread_state *ret);
/* The number on a line of its status, or 0. */
uint64_t probe_status_number(uint32_t tid, const char *name, int base);
void probe_close(struct probe *probe);
