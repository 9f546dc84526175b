/* Looks up two small members in a table that would fit in the cache without the others. */
#include "advice/objects.h"

#ifndef ADVISED
struct route {
	int hop;
	int metric;
	long packets;
	long updated;
	char comment[40];
};
#endif

enum {
	COUNT = 1 << 20
};

APART static long forward(const struct route *routes)
{
	unsigned long state = 1;

	for (long i = 0; i < 8000000; i++) {
		const struct route *route = &routes[random_below(&state, COUNT)];

		state += AT(route, hop) * AT(route, metric);
	}
	return state;
}

int main(void)
{
	struct route *routes = zeroed(COUNT * sizeof(*routes));

	ADD_ARRAYS(routes, COUNT);
	AT(&routes[7], hop) = AT(&routes[7], metric) = 3;
	printf("%ld\n", forward(routes));
}
