/* waits MILLISECONDS: makes the calls that fail with EINTR after a stop, and never restart. */
#include <signal.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>

#include "work.h"

static void serve(int epoll, int fd)
{
	struct epoll_event event;
	char byte;

	REQUIRE(write(fd, "", 1) == 1);
	REQUIRE(epoll_wait(epoll, &event, 1, -1) == 1);
	REQUIRE(write(fd, "", 1) == 1);
	REQUIRE(recv(fd, &byte, 1, 0) == 1 && recv(fd, &byte, 1, 0) == 1);
}

static void do_nothing(int number)
{
	(void)number;
}

int main(int argc, char **argv)
{
	int ends[2], epoll = epoll_create1(0);
	struct epoll_event event = { .events = EPOLLIN };
	sigset_t none;
	char byte;

	REQUIRE(argc == 2 && !socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
	if (!fork()) {
		close(ends[0]);
		while (read(ends[1], &byte, 1) == 1 && write(ends[1], &byte, 1) == 1)
			work(1000);
		return 0;
	}
	REQUIRE(!setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){ .tv_sec = 100 },
			    sizeof(struct timeval)));
	REQUIRE(!epoll_ctl(epoll, EPOLL_CTL_ADD, ends[0], &event));
	sigemptyset(&none);
	puts("ready");
	fflush(stdout);
	FOR_CPU_TIME(atol(argv[1]))
	{
		work(1000);
		serve(epoll, ends[0]);
		REQUIRE(sigtimedwait(&none, NULL, &(struct timespec){ .tv_nsec = 1 }) < 0 &&
			errno == EAGAIN);
	}
	/* A handler still ends a wait, even one that asks for restarts. */
	struct timeval often = { .tv_usec = 200 };

	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = do_nothing, .sa_flags = SA_RESTART },
		  NULL);
	setitimer(ITIMER_REAL, &(struct itimerval){ often, often }, NULL);
	for (int i = 0; i < 100; i++)
		REQUIRE(epoll_wait(epoll, &event, 1, -1) < 0 && errno == EINTR);
	puts("whole");
	return 0;
}
