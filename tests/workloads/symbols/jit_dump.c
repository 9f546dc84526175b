/*
 * Maps jit-PID.dump, and prints its pid. Then for each letter of its input it runs one of two
 * made-up functions, which have no frame pointer and hit the probe, and prints the time.
 * For an f, a child runs it.
 */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>

#include "probe.h"

/* sub $24,%rsp; mov %rdi,(%rdi); nop; add $24,%rsp; ret */
static const char plain[] = "\x48\x83\xec\x18\x48\x89\x3f\x90\x48\x83\xc4\x18\xc3";
/* As that, but it adds %rsi to %rsp, which only a table can explain. */
static const char obscure[] = "\x48\x83\xec\x18\x48\x89\x3f\x90\x48\x01\xf4\xc3";

int main(void)
{
	char *code = map_at((void *)0x200000000, PROT_READ | PROT_WRITE | PROT_EXEC), name[32];
	struct timespec now;

	map_probe();
	memcpy(code, plain, sizeof(plain));
	memcpy(code + 0x20, obscure, sizeof(obscure));
	snprintf(name, sizeof(name), "jit-%d.dump", getpid());
	if (mmap(NULL, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE, open(name, O_CREAT | O_RDWR, 0600),
		 0) == MAP_FAILED)
		return 1;
	dprintf(STDOUT_FILENO, "%d\n", getpid());
	for (char letter; read(STDIN_FILENO, &letter, 1) == 1;) {
		pid_t child = letter == 'f' ? fork() : -1;

		if (child <= 0)
			((void (*)(void *, long))(code + (letter == 'o' ? 0x20 : 0)))(PROBE, 24);
		if (!child)
			return 0;
		wait(NULL);
		clock_gettime(CLOCK_MONOTONIC, &now);
		dprintf(STDOUT_FILENO, "%ld\n", now.tv_sec * 1000000000 + now.tv_nsec);
	}
	return 0;
}
