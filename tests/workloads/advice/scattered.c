/* Four hot members, each in a cache line of its own, and each read after the last. */
#include "advice/objects.h"

#ifndef ADVISED
struct order {
	long price;
	char customer[120];
	long quantity;
	char address[120];
	long tax;
	char notes[120];
	long discount;
	char history[120];
};
#endif

enum {
	COUNT = 1 << 18
};

APART static long value_of(const volatile struct order *order, long i)
{
	long value = AT(order, price);

	/* Each load waits for the one before, as when a value decides what to look at next. */
	value += AT(&order[value], quantity);
	value += AT(&order[value], tax);
	value += AT(&order[value], discount);
	return value + i;
}

int main(void)
{
	struct order *orders = zeroed(COUNT * sizeof(*orders));
	long at = 0;

	ADD_ARRAYS(orders, COUNT);
	for (long i = 0; i < 5000000; i++)
		at = (value_of(&orders[at], at) * 1664525 + 1013904223) % COUNT;
	printf("%ld\n", at);
}
