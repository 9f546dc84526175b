/* shapes SCENE [NUMBER]: hits the probe under a stack of a known shape. */
#include <alloca.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <time.h>

#include "probe.h"

static long number;

KEEP void leaf(void)
{
	HIT();
}

KEEP void middle(void)
{
	leaf();
}

KEEP void plain(void)
{
	middle();
}

KEEP void handler(int signal)
{
	(void)signal;
	leaf();
	_exit(0);
}

/* Faults on its first byte, so the byte before the saved address is another function's. */
KEEP void trap(void)
{
	__builtin_trap();
}

KEEP void signalled(void)
{
	void (*volatile call)(void) = trap;

	signal(SIGILL, handler);
	call();
}

KEEP void other_stack(void)
{
	static char room[1 << 16];

	sigaltstack(&(stack_t){ .ss_sp = room, .ss_size = sizeof(room) }, NULL);
	sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = handler, .sa_flags = SA_ONSTACK },
		  NULL);
	raise(SIGUSR1);
}

KEEP void vdso(void)
{
	clock_gettime(CLOCK_MONOTONIC_COARSE, PROBE);
}

KEEP void kernel(void)
{
	if (read(open("/proc/self/stat", O_RDONLY), PROBE, 1) != 1)
		abort();
}

KEEP void *run_thread(void *unused)
{
	middle();
	return unused;
}

KEEP void threaded(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, run_thread, NULL);
	pthread_join(thread, NULL);
}

/* Its frame takes `number` bytes, and is aligned in a way that needs a DWARF expression. */
KEEP void wide(void)
{
	char aligned[64] __attribute__((aligned(64)));
	char *room = memset(alloca(number), 0, number);

	__asm__ volatile("" : : "r"(room), "r"(aligned) : "memory");
	middle();
}

KEEP void recurse(void)
{
	if (--number > 0)
		recurse();
	else
		leaf();
	__asm__ volatile("");
}

KEEP __attribute__((noreturn)) void leave(void)
{
	HIT();
	_exit(0);
}

/* Ends with its call, so the return address lies outside it. */
KEEP void doomed(void)
{
	leave();
}

KEEP void secret(void)
{
	char copies[16][32];

	for (int i = 0; i < 16; i++)
		strncpy(copies[i], getenv("MARKER") ?: "", sizeof(*copies) - 1);
	__asm__ volatile("" : : "r"(copies) : "memory");
	middle();
}

#define SCENE(function)                                                                            \
	{                                                                                          \
#function, function                                                                \
	}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*play)(void);
	} scenes[] = { SCENE(plain),  SCENE(signalled), SCENE(other_stack), SCENE(vdso),
		       SCENE(kernel), SCENE(threaded),	SCENE(wide),	    SCENE(recurse),
		       SCENE(doomed), SCENE(secret) };

	map_probe();
	number = argc > 2 ? atol(argv[2]) : 0;
	for (size_t i = 0; i < sizeof(scenes) / sizeof(*scenes); i++)
		if (!strcmp(argv[1], scenes[i].name))
			scenes[i].play();
	return 0;
}
