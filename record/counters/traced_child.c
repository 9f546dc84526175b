#include "record/counters/traced_child.h"

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

int traced_child_start(void (*body)(void *context), void *context, pid_t *child)
{
	pid_t parent = getpid();

	*child = fork();
	if (!*child) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		while (getppid() == parent)
			body(context);
		_exit(0);
	}
	return *child < 0 || ptrace(PTRACE_SEIZE, *child, 0, 0) ? errno : 0;
}

void traced_child_end(const pid_t *child)
{
	if (*child <= 0)
		return;
	kill(*child, SIGKILL);
	waitpid(*child, NULL, 0);
}
