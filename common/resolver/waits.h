/*
 * waits: turns context switches into samples of the time that threads spend off their CPUs.
 *
 * The kernel's switch records say when a wait begins and ends. Where it is comes from a sample
 * taken at the switch, or, if there is none, from a look at the thread while it still waits.
 * Private to this folder.
 */
#pragma once

#include "common/resolver/resolver.h"

/* In user space. Addresses are as the process has them, so that they outlast a batch. */
struct wait_place {
	u64_vector frames; /* innermost first; none if the place is not known */
	bool is_cut;
	bool is_retried; /* its instruction faulted */
	uint64_t cgroup;
	uint64_t holds_from; /* a place that was looked up holds if the wait lasts until then */
};

enum wait_state {
	WAIT_NONE,
	WAIT_BLOCKED,
	WAIT_PREEMPTED,
	WAIT_UNSURE, /* it has not switched since the recording began, and may be running */
};

struct wait {
	uint32_t key; /* the thread */
	uint32_t pid;
	uint32_t cpu;
	enum wait_state state;
	enum wait_state state_seen; /* replaces WAIT_UNSURE when the place holds */
	bool was_looked_at;
	uint64_t began;
	uint64_t counted_until;
	struct wait_place place;
};

struct waits {
	const struct stream *stream; /* NULL if they are not recorded */
	KEY_TABLE(struct wait) threads;
	/* When watching starts or pauses, from the resolver's time on. */
	VECTOR(struct watch_change {
		uint64_t time;
		bool starts;
	}) changes;
	bool is_paused;
	byte_buffer stack;
};

void waits_free(struct waits *waits);
/* Begins a wait at `start` for each thread that has none and has not switched. */
void waits_list_threads(struct resolver *resolver, uint64_t start);
/* Those up to `time`. */
struct error *waits_apply_changes(struct resolver *resolver, uint64_t time);
void waits_take_sample(struct resolver *resolver, const struct raw_sample *raw);
bool waits_take_switch(struct resolver *resolver, const void *record);
/* The thread is running or gone, so the end of any wait that it has was lost. */
void waits_cancel(struct waits *waits, uint32_t tid);
/* Looks at the threads that wait in an unknown place. */
void waits_find_places(struct resolver *resolver);
/* Counts the long waits up to now, or with `is_last` all, so that none is lost with the recorder.
 */
struct error *waits_count_unfinished(struct resolver *resolver, bool is_last);
