/*
 * shares calls: before each pair of equal functions, makes a long system call.
 * shares reads: the same with a long read, which a stop cuts short.
 * shares often: makes a system call every microsecond or two.
 * shares beat: spends the first half of each millisecond in one function, and the rest in another.
 * shares exec: a second thread works for 300 ms, and then execs this program, which works for 30.
 */
#include <pthread.h>
#include <sys/mman.h>
#include <sys/random.h>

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

__attribute__((noinline)) void off_the_beat(void)
{
	work(4001);
}

static void keep_the_beat(void)
{
	FOR_CPU_TIME(600)
	{
		for (int i = 0; i < 500; i++) {
			struct timespec now;

			clock_gettime(CLOCK_MONOTONIC, &now);
			if (now.tv_nsec % 1000000 < 500000)
				briefly();
			else
				off_the_beat();
		}
	}
}

static void make_long_call(int reads)
{
	static char noise[16 << 20];
	size_t size = 64 << 20;

	if (reads)
		REQUIRE(getrandom(noise, sizeof(noise), 0) == (ssize_t)sizeof(noise));
	else
		munmap(mmap(NULL, size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1,
			    0),
		       size);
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
	if (!strcmp(argv[1], "beat")) {
		keep_the_beat();
		return 0;
	}
	if (!strcmp(argv[1], "exec"))
		return pthread_create(&thread, NULL, work_and_exec, argv[0]) || pause();
	for (int i = 0; i < 15; i++) {
		make_long_call(!strcmp(argv[1], "reads"));
		first(4);
		second(4);
	}
	return 0;
}
