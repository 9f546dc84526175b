#include "record/capture/wakeups.h"

#include <errno.h>
#include <sys/epoll.h>
#include <sys/signalfd.h>

bool signal_is_ignored(int number)
{
	struct sigaction action;

	return !sigaction(number, NULL, &action) && action.sa_handler == SIG_IGN;
}

static struct error *watch(struct wakeups *wakeups, int fd)
{
	if (epoll_ctl(wakeups->epoll, EPOLL_CTL_ADD, fd,
		      &(struct epoll_event){ EPOLLIN, { .fd = fd } }))
		return error_from_errno(errno, "cannot wait for samples");
	return NULL;
}

bool wakeups_stop_is_pending(void)
{
	sigset_t pending;

	return !sigpending(&pending) &&
	       (sigismember(&pending, SIGINT) || sigismember(&pending, SIGTERM) ||
		sigismember(&pending, SIGHUP));
}

bool signal_is_from_terminal(int number, int code)
{
	return code == SI_KERNEL && number == SIGINT;
}

sigset_t wakeups_signals(bool with_switch)
{
	sigset_t taken;

	sigemptyset(&taken);
	sigaddset(&taken, SIGINT);
	sigaddset(&taken, SIGTERM);
	sigaddset(&taken, SIGCHLD);
	if (!signal_is_ignored(SIGHUP)) /* as under nohup */
		sigaddset(&taken, SIGHUP);
	if (with_switch)
		sigaddset(&taken, SIGUSR2);
	return taken;
}

struct error *wakeups_open(struct wakeups *wakeups, bool with_switch)
{
	sigset_t taken = wakeups_signals(with_switch);

	sigprocmask(SIG_BLOCK, &taken, NULL);
	/* A write that fails is reported like any other error. */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	*wakeups = (struct wakeups){
		.open = true,
		.orders = -1,
		.epoll = epoll_create1(EPOLL_CLOEXEC),
		.signals = signalfd(-1, &taken, SFD_CLOEXEC | SFD_NONBLOCK),
	};
	return watch(wakeups, wakeups->signals);
}

struct error *wakeups_watch_orders(struct wakeups *wakeups, int fd)
{
	if (wakeups->orders >= 0)
		epoll_ctl(wakeups->epoll, EPOLL_CTL_DEL, wakeups->orders, NULL);
	wakeups->orders = fd;
	return fd < 0 ? NULL : watch(wakeups, fd);
}

struct error *wakeups_watch(struct wakeups *wakeups, const struct counters *counters)
{
	vector_each(counter, &counters->open) {
		if (counter->stream)
			continue;
		TRY(watch(wakeups, counter->fd));
		wakeups->live_targets++;
	}
	return NULL;
}

static void take_signals(struct wakeups *wakeups)
{
	struct signalfd_siginfo info;

	while (read(wakeups->signals, &info, sizeof(info)) == sizeof(info)) {
		wakeups->has_switch_signal |= info.ssi_signo == SIGUSR2;
		if (info.ssi_signo == SIGCHLD || info.ssi_signo == SIGUSR2)
			continue;
		wakeups->stop_signal = info.ssi_signo;
		wakeups->is_relayed = info.ssi_code == SI_QUEUE;
		wakeups->from_terminal = signal_is_from_terminal(info.ssi_signo, info.ssi_code);
	}
}

void wakeups_wait(struct wakeups *wakeups, int timeout_ms)
{
	struct epoll_event ready[64];
	int count = epoll_wait(wakeups->epoll, ready, ARRAY_SIZE(ready), timeout_ms);

	for (int i = 0; i < count; i++) {
		if (ready[i].data.fd == wakeups->signals) {
			take_signals(wakeups);
		} else if (ready[i].data.fd == wakeups->orders) {
			wakeups->has_orders = true;
		} else if (ready[i].events & EPOLLHUP) {
			epoll_ctl(wakeups->epoll, EPOLL_CTL_DEL, ready[i].data.fd, NULL);
			wakeups->live_targets--;
		}
	}
}

void wakeups_close(struct wakeups *wakeups)
{
	if (!wakeups->open)
		return;
	close_fd(&wakeups->epoll);
	close_fd(&wakeups->signals);
	wakeups->open = false;
}
