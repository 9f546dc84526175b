/* Updates a quarter of each struct of a large array, again and again. */
#include "advice/objects.h"

#ifndef ADVISED
struct particle {
	double x;
	double y;
	double speed_x;
	double speed_y;
	double mass;
	double charge;
	long born;
	long parent;
	char label[64];
};
#endif

enum {
	COUNT = 1 << 21
};

APART static void move(struct particle *particles)
{
	for (struct particle *at = particles; at < particles + COUNT; at++) {
		AT(at, x) += AT(at, speed_x);
		AT(at, y) += AT(at, speed_y);
	}
}

int main(void)
{
	struct particle *particles = zeroed(COUNT * sizeof(*particles));

	ADD_ARRAYS(particles, COUNT);
	AT(&particles[7], speed_y) = 1;
	for (long round = 0; round < 120; round++)
		move(particles);
	printf("%g\n", AT(&particles[7], y));
}
