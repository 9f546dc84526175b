/* A busy child gets each of many signals once, with its sender and value, and stops when told.
 * What it writes meanwhile arrives whole. */
#include <signal.h>
#include <sys/wait.h>

#include "work.h"

enum {
	COUNT = 1500,
	PERIOD = 127,
};

static volatile sig_atomic_t taken;

static char pattern[1 << 18];

/* False at the end. */
static int read_some(int fd)
{
	static char bytes[1 << 16];
	static size_t got;
	ssize_t size = read(fd, bytes, sizeof(bytes));

	REQUIRE(size >= 0 && !memcmp(bytes, pattern + got % PERIOD, size));
	got += size;
	return size > 0;
}

static void take(int number, siginfo_t *info, void *context)
{
	(void)number;
	(void)context;
	if (info->si_value.sival_int != taken++ || info->si_pid != getppid())
		_exit(2);
}

int main(void)
{
	int status, ends[2];

	for (size_t i = 0; i < sizeof(pattern); i++)
		pattern[i] = (char)(i % PERIOD);
	REQUIRE(!pipe(ends));
	sigaction(SIGRTMIN, &(struct sigaction){ .sa_sigaction = take, .sa_flags = SA_SIGINFO },
		  NULL);
	pid_t child = fork();

	if (!child) {
		close(ends[0]);
		/* Some signals come while a write that was cut short is being finished. */
		for (size_t sent = 0; taken < COUNT; work(20000)) {
			ssize_t size =
				write(ends[1], pattern + sent % PERIOD, sizeof(pattern) - PERIOD);

			sent += size > 0 ? size : 0;
		}
		return 42;
	}
	close(ends[1]);
	for (int i = 0; i < COUNT; i++) {
		read_some(ends[0]);
		work(100000);
		if (i % 100 == 50) {
			kill(child, SIGSTOP);
			REQUIRE(waitpid(child, &status, WUNTRACED) == child && WIFSTOPPED(status) &&
				WSTOPSIG(status) == SIGSTOP);
			kill(child, SIGCONT);
			REQUIRE(waitpid(child, &status, WCONTINUED) == child &&
				WIFCONTINUED(status));
		}
		while (sigqueue(child, SIGRTMIN, (union sigval){ .sival_int = i }))
			REQUIRE(errno == EAGAIN);
	}
	while (read_some(ends[0]))
		continue;
	REQUIRE(waitpid(child, &status, WUNTRACED) == child && WIFEXITED(status) &&
		WEXITSTATUS(status) == 42);
	return 0;
}
