/* Reads three far members of objects that it picks at random, many at once. */
#include "advice/objects.h"

#ifndef ADVISED
struct account {
	long balance;
	char name[120];
	long limit;
	char address[112];
	long rate;
};
#endif

enum {
	COUNT = 1 << 20
};

APART static long audit(const struct account *accounts)
{
	unsigned long state = 1;
	long total = 0;

	for (long i = 0; i < 50000000; i++) {
		const struct account *account = &accounts[random_below(&state, COUNT)];

		total += (AT(account, balance) + AT(account, limit)) * AT(account, rate);
	}
	return total;
}

int main(void)
{
	struct account *accounts = zeroed(COUNT * sizeof(*accounts));

	ADD_ARRAYS(accounts, COUNT);
	AT(&accounts[7], balance) = AT(&accounts[7], rate) = 3;
	printf("%ld\n", audit(accounts));
}
