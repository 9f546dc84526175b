/*
 * Prints its pid, waits for the test, runs made-up code at 0x200000000, and waits again.
 * The code keeps frame pointers: a function of 0x20 bytes calls the next, which hits the probe.
 * With "file", it lies in a shared file. With "fork", a grandchild runs it.
 */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

#include "probe.h"

#define ENTER "\x55\x48\x89\xe5" /* push rbp; mov rbp, rsp */
#define LEAVE "\x5d\xc3"	 /* pop rbp; ret */

static const char caller[] = ENTER "\xe8\x17\x00\x00\x00" LEAVE; /* call 0x20 */
static const char callee[] = ENTER "\x48\x89\x3f" LEAVE;	 /* mov [rdi], rdi */

int main(int argc, char **argv)
{
	char *code = map_at((void *)0x200000000, PROT_READ | PROT_WRITE | PROT_EXEC);

	const char *way = argc > 1 ? argv[1] : "";
	int fd = strcmp(way, "file") ? -1 : open(".", O_TMPFILE | O_RDWR, 0600);

	if (fd >= 0 && (ftruncate(fd, 4096) || mmap(code, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
						    MAP_SHARED | MAP_FIXED, fd, 0) != code))
		return 1;
	map_probe();
	memcpy(code, caller, sizeof(caller));
	memcpy(code + 0x20, callee, sizeof(callee));
	dprintf(STDOUT_FILENO, "%d\n", getpid());
	wait_for_test();
	for (int forks = strcmp(way, "fork") ? 0 : 2; forks; forks--)
		if (fork())
			return wait(NULL) < 0;
	((void (*)(void *))code)(PROBE);
	wait_for_test();
	return 0;
}
