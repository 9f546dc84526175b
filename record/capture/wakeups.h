/* wakeups: what the draining thread waits for: a ring half full, a target's exit, a signal. */
#pragma once

#include <signal.h>

#include "record/counters/counters.h"

struct wakeups {
	bool open;
	int epoll;
	int signals;
	size_t live_targets; /* tracking descriptors whose threads have not all exited */
	int orders;	     /* a descriptor to watch as well, or -1 */
	bool has_orders;     /* the caller clears these two */
	bool has_switch_signal;
	int stop_signal;    /* the last request to stop, or 0 */
	bool is_relayed;    /* by the command's parent, so prec may have had it already */
	bool from_terminal; /* so the command has had it too */
};

/* SIGCHLD, the requests to stop, and perhaps SIGUSR2. */
sigset_t wakeups_signals(bool with_switch);
/* Blocks those, and takes them over. Call before starting any thread. */
struct error *wakeups_open(struct wakeups *wakeups, bool with_switch);
/* In place of any other; -1 for none. */
struct error *wakeups_watch_orders(struct wakeups *wakeups, int fd);
struct error *wakeups_watch(struct wakeups *wakeups, const struct counters *counters);
void wakeups_wait(struct wakeups *wakeups, int timeout_ms);
/* Whether a request to stop has come since the last wait. */
bool wakeups_stop_is_pending(void);
void wakeups_close(struct wakeups *wakeups);
bool signal_is_ignored(int number);
/* By its si_code: whether the whole foreground group has had it. */
bool signal_is_from_terminal(int number, int code);
