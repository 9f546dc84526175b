/* wakeups: what the draining thread waits for: a ring half full, a target's exit, a signal. */
#pragma once

#include <signal.h>

#include "record/counters/counters.h"

struct wakeups {
	bool open;
	int epoll;
	int signals;
	size_t live_targets; /* tracking descriptors whose threads have not all exited */
	int stop_signal;     /* the last request to stop, or 0 */
	bool from_terminal;  /* so the command has had it too */
};

/* SIGCHLD, and the requests to stop. */
sigset_t wakeups_signals(void);
/* Blocks those, and takes them over. Call before starting any thread. */
struct error *wakeups_open(struct wakeups *wakeups);
struct error *wakeups_watch(struct wakeups *wakeups, const struct counters *counters);
void wakeups_wait(struct wakeups *wakeups, int timeout_ms);
/* Whether a request to stop has come since the last wait. */
bool wakeups_stop_is_pending(void);
void wakeups_close(struct wakeups *wakeups);
bool signal_is_ignored(int number);
/* By its si_code: whether the whole foreground group has had it. */
bool signal_is_from_terminal(int number, int code);
