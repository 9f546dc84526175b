/* Streams over an array, with enough arithmetic to hide much of the waiting. */
#include "advice/objects.h"

#ifndef ADVISED
struct option {
	double spot;
	char symbol[40];
	double strike;
	char desk[64];
	double value;
};
#endif

enum {
	COUNT = 1 << 21
};

APART static void price(struct option *options)
{
	for (struct option *it = options; it < options + COUNT; it++) {
		double x = AT(it, spot) / (AT(it, strike) + 1), sum = 1;

#pragma GCC unroll 6
		for (int term = 6; term; term--)
			sum = 1 + sum * x / (term + x);
		AT(it, value) = sum;
	}
}

int main(void)
{
	struct option *options = zeroed(COUNT * sizeof(*options));

	ADD_ARRAYS(options, COUNT);
	AT(&options[7], spot) = 1;
	for (long round = 0; round < 50; round++)
		price(options);
	printf("%g\n", AT(&options[7], value));
}
