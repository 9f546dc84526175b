/* Usage: distinct SECONDS. Recurses at random through 16 functions, so that no two stacks match. */
#include <stdint.h>
#include <stdlib.h>
#include <time.h>

enum {
	DEPTH = 40
};

static void (*const steps[16])(int depth, uint64_t seed);
static volatile uint64_t sink;

#define STEP(n)                                                                                    \
	static void step##n(int depth, uint64_t seed)                                              \
	{                                                                                          \
		seed = seed * 6364136223846793005U + 1442695040888963407U;                         \
		if (depth)                                                                         \
			steps[seed >> 60](depth - 1, seed);                                        \
		for (int i = depth ? 1 : 3000; i; i--)                                             \
			sink += n;                                                                 \
	}
#define EACH(X)                                                                                    \
	X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14) X(15)
#define ITEM(n) step##n,

EACH(STEP)
static void (*const steps[16])(int depth, uint64_t seed) = { EACH(ITEM) };

int main(int argc, char **argv)
{
	double seconds = argc > 1 ? strtod(argv[1], NULL) : 1;

	for (uint64_t seed = 0; seed % 1024 || (double)clock() < seconds * CLOCKS_PER_SEC; seed++)
		step0(DEPTH, seed);
	return 0;
}
