/* A word at a fixed address, for a breakpoint to watch: each HIT() is then exactly one sample. */
#pragma once

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define KEEP __attribute__((noinline))
#define PROBE ((void *)0x100000000)
#define HIT() (*(volatile long *)PROBE = 1)

static inline void *map_at(void *address, int protection)
{
	if (mmap(address, 4096, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1,
		 0) != address)
		abort();
	return address;
}

static inline void map_probe(void)
{
	map_at(PROBE, PROT_READ | PROT_WRITE);
}

/* Returns at the next byte of standard input, or at its end. */
static inline void wait_for_test(void)
{
	char byte;

	if (read(STDIN_FILENO, &byte, 1) < 0)
		abort();
}
