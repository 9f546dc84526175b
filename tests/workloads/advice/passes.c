/* Two passes over one array use different members, and neither uses the rest. */
#include "advice/objects.h"

#ifndef ADVISED
struct pixel {
	float depth;
	char material[20];
	float light;
	long object;
	float shadow;
	char history[44];
	int samples;
};
#endif

enum {
	COUNT = 1 << 21
};

APART static long count_near(const struct pixel *pixels)
{
	long near = 0;

	for (long i = 0; i < COUNT; i++)
		near += AT(&pixels[i], depth) < 1 ? AT(&pixels[i], samples) : 0;
	return near;
}

APART static void shade(struct pixel *pixels)
{
	for (long i = 0; i < COUNT; i++)
		AT(&pixels[i], light) += AT(&pixels[i], shadow);
}

int main(void)
{
	struct pixel *pixels = zeroed(COUNT * sizeof(*pixels));
	long near = 0;

	ADD_ARRAYS(pixels, COUNT);
	for (long round = 0; round < 80; round++) {
		AT(&pixels[round], samples) = 1;
		near += count_near(pixels);
		shade(pixels);
	}
	printf("%ld\n", near);
}
