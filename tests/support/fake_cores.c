#include "tests/support/fake_cores.h"

#include <sched.h>

static int core_count = 64;

void fake_cores_set(int count)
{
	core_count = count;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved */
int sched_getaffinity(pid_t pid, size_t size, cpu_set_t *allowed)
{
	(void)pid;
	CPU_ZERO_S(size, allowed);
	for (int cpu = 0; cpu < core_count; cpu++)
		CPU_SET_S(cpu, size, allowed);
	return 0;
}
