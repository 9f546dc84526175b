/*
 * Prints its pid, waits for the test, runs made-up code at 0x200000000, and waits again.
 * The code keeps frame pointers: a function of 0x20 bytes calls the next, which hits the probe.
 */
#include <stdio.h>
#include <string.h>

#include "probe.h"

#define ENTER "\x55\x48\x89\xe5" /* push rbp; mov rbp, rsp */
#define LEAVE "\x5d\xc3"	 /* pop rbp; ret */

static const char caller[] = ENTER "\xe8\x17\x00\x00\x00" LEAVE; /* call 0x20 */
static const char callee[] = ENTER "\x48\x89\x3f" LEAVE;	 /* mov [rdi], rdi */

int main(void)
{
	char *code = map_at((void *)0x200000000, PROT_READ | PROT_WRITE | PROT_EXEC);

	map_probe();
	memcpy(code, caller, sizeof(caller));
	memcpy(code + 0x20, callee, sizeof(callee));
	dprintf(STDOUT_FILENO, "%d\n", getpid());
	wait_for_test();
	((void (*)(void *))code)(PROBE);
	wait_for_test();
	return 0;
}
