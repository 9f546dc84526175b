/*
 * shares calls: before each pair of equal functions, makes a long system call.
 * shares often: makes a system call every microsecond or two.
 * shares exec: a second thread works for 300 ms, and then execs this program, which works for 30.
 */
#include <pthread.h>
#include <sys/mman.h>

#include "work.h"

#define WORKER(name)                                                                               \
	__attribute__((noinline)) void name(long milliseconds)                                     \
	{                                                                                          \
		FOR_CPU_TIME(milliseconds)                                                         \
		{                                                                                  \
			work(100000 + __LINE__);                                                   \
		}                                                                                  \
	}

WORKER(first)
WORKER(second)

__attribute__((noinline)) void briefly(void)
{
	work(4000);
}

static void *work_and_exec(void *program)
{
	first(300);
	execl(program, program, NULL);
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t thread;

	if (argc < 2) {
		second(30);
		return 0;
	}
	for (int i = 0; !strcmp(argv[1], "often") && i < 200000; i++) {
		getppid();
		briefly();
	}
	if (!strcmp(argv[1], "often"))
		return 0;
	if (!strcmp(argv[1], "exec"))
		return pthread_create(&thread, NULL, work_and_exec, argv[0]) || pause();
	for (int i = 0; i < 15; i++) {
		size_t size = 64 << 20;

		munmap(mmap(NULL, size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1,
			    0),
		       size);
		first(4);
		second(4);
	}
	return 0;
}
