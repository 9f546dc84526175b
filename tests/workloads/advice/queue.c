/* Walks a list on the heap, in the order of its allocation. */
#include "advice/objects.h"

#ifndef ADVISED
struct message {
	struct message *next;
	char body[150];
	short flags;
	long sender;
	int length;
};
#endif

enum {
	COUNT = 1 << 20
};

APART static long total_length(const struct message *it)
{
	long total = 0;

	for (; it; it = AT(it, next))
		total += AT(it, length);
	return total;
}

int main(void)
{
	struct message *first = NULL, **end = &first;
	long total = 0;

	for (long i = 0; i < COUNT; i++) {
		struct message *it = *end = calloc(1, sizeof(*it));

		ADD_COLD_PART(it, COUNT);
		AT(it, length) = i % 150;
		end = &AT(it, next);
	}
	for (long round = 0; round < 150; round++) {
		AT(first, length) = round;
		total += total_length(first);
	}
	printf("%ld\n", total);
}
