/* Attaches to a busy child many times, as a debugger's tests do. */
#include <signal.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include "work.h"

int main(void)
{
	pid_t child = fork();
	int status;

	if (!child) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		for (;;)
			work(1000);
	}
	for (int i = 0; i < 100; i++) {
		work(500000);
		REQUIRE(!ptrace(PTRACE_ATTACH, child, 0, 0));
		REQUIRE(waitpid(child, &status, 0) == child && WIFSTOPPED(status));
		REQUIRE(!ptrace(PTRACE_DETACH, child, 0, 0));
	}
	return 0;
}
