/* Hits the probe ten times, in a known tree of calls. Tests find lines by their comments. */
#include "probe.h"

#define INLINE static inline __attribute__((always_inline))

KEEP void shared(void)
{
	HIT(); /* in shared */
}

KEEP void often(void)
{
	for (int i = 0; i < 3; i++)
		shared(); /* often calls shared */
}

KEEP void seldom(void)
{
	HIT(); /* in seldom */
	shared();
}

KEEP void recurse(int depth)
{
	HIT();
	if (depth > 1)
		recurse(depth - 1);
	__asm__ volatile("");
}

INLINE void inner(void)
{
	HIT(); /* in inner */
	shared();
}

INLINE void outer(void)
{
	inner(); /* outer calls inner */
}

KEEP void host(void)
{
	outer(); /* host calls outer */
}

int main(void)
{
	map_probe();
	often();
	seldom();
	recurse(3);
	host();
	return 0;
}
