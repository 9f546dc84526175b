/* Usage: shares PERCENT. Spends that much of half a second in parse(), and the rest in render(). */
#include <stdlib.h>
#include <time.h>

#define SPIN(rounds)                                                                               \
	for (long i = 0; i < (rounds); i++)                                                        \
	__asm__ volatile("imul %0, %0" : "+r"(value))

__attribute__((noinline, aligned(64))) static long parse(long value, long rounds)
{
	SPIN(rounds);
	return value + 1;
}

__attribute__((noinline, aligned(64))) static long render(long value, long rounds)
{
	SPIN(rounds);
	return value + 2;
}

int main(int argc, char **argv)
{
	long percent = argc > 1 ? strtol(argv[1], NULL, 10) : 50, value = 3;

	while (clock() < CLOCKS_PER_SEC / 2)
		value = render(parse(value, 1013 * percent), 1013 * (100 - percent));
	return value == 5;
}
