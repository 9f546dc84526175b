/* Follows the edges of a random graph, and updates the node at the end of each. */
#include "advice/objects.h"

#ifndef ADVISED
struct vertex {
	int visits;
	char label[36];
	double rank;
	char origin[48];
	int edges[4];
	char note[48];
};
#endif

enum {
	COUNT = 1 << 19
};

APART static double wander(struct vertex *vertices)
{
	unsigned long state = 1;
	struct vertex *at = vertices;
	double total = 0;

	for (long i = 0; i < 6000000; i++) {
		total += AT(at, rank) * ++AT(at, visits);
		at = &vertices[AT(at, edges)[random_below(&state, 4)]];
	}
	return total;
}

int main(void)
{
	struct vertex *vertices = zeroed(COUNT * sizeof(*vertices));
	unsigned long state = 2;

	ADD_ARRAYS(vertices, COUNT);
	for (long i = 0; i < 4 * COUNT; i++)
		AT(&vertices[i / 4], edges)[i % 4] = random_below(&state, COUNT);
	AT(vertices, rank) = 1;
	printf("%g\n", wander(vertices));
}
