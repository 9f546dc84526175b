/* Scans an array of structs that are nearly half holes. -DADVISED='"FILE"' takes another layout. */
#include <stdlib.h>

#ifdef ADVISED
#include ADVISED
#else
struct reading {
	char is_valid;
	long value;
	char unit;
	long time;
	char source;
	long error;
	char quality;
	long limit;
};
#endif

enum {
	COUNT = 1 << 22
};

__attribute__((noinline)) static long sum(const struct reading *readings)
{
	long total = 0;

	for (const struct reading *at = readings; at < readings + COUNT; at++)
		total += at->value + at->limit;
	return total;
}

int main(void)
{
	struct reading *readings = malloc(COUNT * sizeof(*readings));
	volatile long total = 0;

	for (long i = 0; i < COUNT; i++)
		readings[i] = (struct reading){ .value = i };
	for (long round = 0; round < 60; round++) {
		readings[round].limit = round;
		total += sum(readings);
	}
	free(readings);
	return total < 0;
}
