/* A busy child gets each of many signals once, with its sender and value, and stops when told. */
#include <signal.h>
#include <sys/wait.h>

#include "work.h"

enum {
	COUNT = 3000
};

static volatile sig_atomic_t taken;

static void take(int number, siginfo_t *info, void *context)
{
	(void)number;
	(void)context;
	if (info->si_value.sival_int != taken++ || info->si_pid != getppid())
		_exit(2);
}

int main(void)
{
	int status;

	sigaction(SIGRTMIN, &(struct sigaction){ .sa_sigaction = take, .sa_flags = SA_SIGINFO },
		  NULL);
	pid_t child = fork();

	if (!child) {
		while (taken < COUNT)
			work(1000);
		return 42;
	}
	for (int i = 0; i < COUNT; i++) {
		work(20000);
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
	REQUIRE(waitpid(child, &status, WUNTRACED) == child && WIFEXITED(status) &&
		WEXITSTATUS(status) == 42);
	return 0;
}
