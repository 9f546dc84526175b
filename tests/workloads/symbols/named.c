/*
 * named [COMMAND...]: hits the probe in a function that -DNAME names, and then becomes COMMAND.
 * With -DPAUSE it first prints a line and waits for the test, and waits again afterwards.
 */
#include "probe.h"

#ifndef NAME
#define NAME named
#endif

KEEP void NAME(void)
{
	HIT();
}

/* What the loader calls, if this is a library. */
void enter(void)
{
	NAME();
}

int main(int argc, char **argv)
{
	map_probe();
#ifdef PAUSE
	if (write(STDOUT_FILENO, "\n", 1) != 1)
		abort();
	wait_for_test();
#endif
	NAME();
#ifdef PAUSE
	wait_for_test();
#endif
	return argc > 1 ? execv(argv[1], argv + 1) : 0;
}
