/*
 * family MILLISECONDS: a process, a second thread and a child each spin for that long, in a
 * function of their own. Once all have their names, it prints their three ids.
 */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "spin.h"

struct counters {
	long in_main;
	char apart[120];
	long in_thread;
	long in_child;
};

static volatile struct counters counters;
static long milliseconds;
static pid_t child;

__attribute__((noinline)) void spin_in_main(void)
{
#ifdef BALLAST
	char ballast[BALLAST];

	__asm__ volatile("" : : "r"(ballast) : "memory");
#endif
	spin(milliseconds, &counters.in_main);
}

__attribute__((noinline)) void spin_in_thread(void)
{
	spin(milliseconds, &counters.in_thread);
}

__attribute__((noinline)) void spin_in_child(void)
{
	spin(milliseconds, &counters.in_child);
}

static void *run_thread(void *unused)
{
	prctl(PR_SET_NAME, "worker");
	dprintf(STDOUT_FILENO, "%d %d %d\n", getpid(), gettid(), child);
	spin_in_thread();
	return unused;
}

/* No test leaves a spinning process behind. */
static void die_with(pid_t parent)
{
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (getppid() != parent)
		_exit(1);
}

static void start_child(void)
{
	pid_t parent = getpid();
	char name[16];

	prctl(PR_GET_NAME, name);
	prctl(PR_SET_NAME, "child");
	child = fork();
	if (!child) {
		die_with(parent);
		spin_in_child();
		_exit(0);
	}
	prctl(PR_SET_NAME, name);
}

int main(int argc, char **argv)
{
	pthread_t thread;

	milliseconds = argc > 1 ? atol(argv[1]) : 50;
	die_with(getppid());
	start_child();
	pthread_create(&thread, NULL, run_thread, NULL);
	spin_in_main();
	pthread_join(thread, NULL);
	return waitpid(child, NULL, 0) != child;
}
