/*
 * Usage: fixed_work ROUNDS [PERCENT [FUNCTION]]. Does a fixed amount of mixed work. PERCENT is how
 * much more of it to do: in every function, or in the named one alone.
 */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum {
	SLOTS = 1 << 17
};

static struct slot {
	uint32_t next;
	uint32_t hits;
} slots[SLOTS];

static uint64_t mix(uint64_t value)
{
	value = (value ^ value >> 29) * 0x9e3779b97f4a7c15;
	return value + 1;
}

__attribute__((noinline)) uint64_t hash(uint64_t value, long steps)
{
	for (long i = 0; i < 4 * steps; i++)
		value = mix(value);
	return value;
}

__attribute__((noinline)) uint64_t parse(uint64_t value, long steps)
{
	for (long i = 0; i < steps; i++) {
		value = mix(value);
		if (value >> 63)
			__asm__ volatile("");
	}
	return value;
}

__attribute__((noinline)) uint64_t walk(uint64_t value, long steps)
{
	uint32_t at = value % SLOTS;

	for (long i = 0; i < steps; i++, at = slots[at].next)
		slots[at].hits++;
	return value + at;
}

static long steps_of(const char *function, int argc, char **argv)
{
	int is_changed = argc == 3 || (argc > 3 && !strcmp(argv[3], function));

	return 10000 + (is_changed ? (long)(100 * strtod(argv[2], NULL)) : 0);
}

int main(int argc, char **argv)
{
	uint64_t value = 1;

	/* A linear congruential generator with a full period: one cycle through all slots. */
	for (uint32_t i = 0; i < SLOTS; i++)
		slots[i].next = (i * 1664525 + 1013904223) % SLOTS;
	for (long round = argc > 1 ? strtol(argv[1], NULL, 10) : 1; round > 0; round--) {
		value = hash(value, steps_of("hash", argc, argv));
		value = parse(value, steps_of("parse", argc, argv));
		value = walk(value, steps_of("walk", argc, argv));
	}
	return !value;
}
