/* Two phases each use five members, which are declared in turns. All ten are equally hot. */
#include "advice/objects.h"

#ifndef ADVISED
struct unit {
	long x;
	long health;
	char kind[32];
	long y;
	long armour;
	char owner[32];
	long z;
	long damage;
	char orders[32];
	long heading;
	long range;
	char notes[80];
	long speed;
	long morale;
};
#endif

#ifdef BRIEF
#define COUNT (1 << 14)
#else
#define COUNT (1 << 20)
#endif
#define TURNS (15L * COUNT)

APART static long travel(const struct unit *units)
{
	unsigned long state = 1;
	long total = 0;

	for (long i = 0; i < TURNS; i++) {
		const struct unit *it = &units[random_below(&state, COUNT)];

		total += AT(it, x) + AT(it, y) + AT(it, z) + AT(it, heading) * AT(it, speed);
	}
	return total;
}

APART static long fight(const struct unit *units)
{
	unsigned long state = 2;
	long total = 0;

	for (long i = 0; i < TURNS; i++) {
		const struct unit *it = &units[random_below(&state, COUNT)];

		total += AT(it, health) + AT(it, armour) + AT(it, damage) +
			 AT(it, range) * AT(it, morale);
	}
	return total;
}

int main(void)
{
	struct unit *units = zeroed(COUNT * sizeof(*units));

	ADD_ARRAYS(units, COUNT);
	AT(&units[7], y) = AT(&units[8], damage) = 3;
	printf("%ld %ld\n", travel(units), fight(units));
}
