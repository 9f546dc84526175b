/* Looks up entries in hash chains on the heap. A callee reads the one that it finds. */
#include "advice/objects.h"

#ifndef ADVISED
struct session {
	long id;
	int uses;
	char user[60];
	long started;
	char agent[96];
	struct session *next;
};
#endif

enum {
	COUNT = 1 << 19,
	BUCKETS = COUNT / 4,
};

static struct session *buckets[BUCKETS];

APART struct session *find(long id)
{
	struct session *it = buckets[id % BUCKETS];

	while (AT(it, id) != id)
		it = AT(it, next);
	return it;
}

APART long use(struct session *it)
{
	return ++AT(it, uses);
}

int main(void)
{
	long *ids = shuffled(COUNT), total = 0;
	unsigned long state = 1;

	for (long i = 0; i < COUNT; i++) {
		struct session *it = calloc(1, sizeof(*it));

		ADD_COLD_PART(it, COUNT);
		AT(it, id) = ids[i];
		AT(it, next) = buckets[ids[i] % BUCKETS];
		buckets[ids[i] % BUCKETS] = it;
	}
	for (long i = 0; i < 6000000; i++)
		total += use(find(random_below(&state, COUNT)));
	printf("%ld\n", total);
}
