/* Two callers do the same work in qsort and memcpy, one three times as often as the other. */
#include <stdlib.h>
#include <string.h>

#include "recording/spin.h"

enum {
	NUMBERS = 1000,
	BYTES = 1 << 18,
};

static int shuffled[NUMBERS], numbers[NUMBERS];
static char from[BYTES], to[BYTES];

static int compare(const void *left, const void *right)
{
	return *(const int *)left - *(const int *)right;
}

static inline __attribute__((always_inline)) void work(void)
{
	memcpy(numbers, shuffled, sizeof(numbers));
	qsort(numbers, NUMBERS, sizeof(*numbers), compare);
	for (int i = 0; i < 6; i++)
		memcpy(to, from, BYTES);
}

__attribute__((noinline)) void heavy(void)
{
	work();
}

__attribute__((noinline)) void light(void)
{
	work();
}

int main(void)
{
	for (int i = 0; i < NUMBERS; i++)
		shuffled[i] = rand() % NUMBERS;
	/* In random order, so that neither keeps step with the timer or finds warmer caches. */
	while (thread_milliseconds() < 700)
		(rand() % 4 ? heavy : light)();
	return 0;
}
