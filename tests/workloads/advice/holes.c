/* Scans an array of structs that are nearly half holes. */
#include "advice/objects.h"

#ifndef ADVISED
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

#ifdef BRIEF
#define COUNT (1 << 14)
#else
#define COUNT (1 << 22)
#endif

APART static long sum(const struct reading *readings)
{
	long total = 0;

	for (const struct reading *at = readings; at < readings + COUNT; at++)
		total += AT(at, value) + AT(at, limit);
	return total;
}

int main(void)
{
	struct reading *readings = zeroed(COUNT * sizeof(*readings));
	long total = 0;

	ADD_ARRAYS(readings, COUNT);
	for (long round = 0; round < 150; round++) {
		AT(&readings[round], limit) = round;
		total += sum(readings);
	}
	printf("%ld\n", total);
}
