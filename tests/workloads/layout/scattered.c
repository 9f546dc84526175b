/* Four hot members, each in a cache line of its own. -DADVISED='"FILE"' takes another layout. */
#include <stdlib.h>

#ifdef ADVISED
#include ADVISED
#else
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

__attribute__((noinline)) static long value_of(const volatile struct order *order, long i)
{
	long value = order->price;

	/* Each load waits for the one before, as when a value decides what to look at next. */
	value += order[value].quantity;
	value += order[value].tax;
	value += order[value].discount;
	return value + i;
}

int main(void)
{
	struct order *orders = aligned_alloc(64, COUNT * sizeof(*orders));
	long at = 0;

	for (long i = 0; i < COUNT; i++)
		orders[i] = (struct order){ 0 };
	for (long i = 0; i < 3000000; i++)
		at = (value_of(&orders[at], at) * 1664525 + 1013904223) % COUNT;
	free(orders);
	return at < 0;
}
