/* Two threads each count in a member of one struct. */
#include "advice/objects.h"
#include "layout/pair.h"

#ifndef ADVISED
struct traffic {
	long limit;
	long sent;
	long received;
};
#endif

static struct traffic traffic __attribute__((aligned(64)));

static void *count(void *counter)
{
	for (long i = 0; i < 40000000; i++)
		__atomic_fetch_add((long *)counter, 1, __ATOMIC_RELAXED);
	return NULL;
}

int main(void)
{
	run_pair(count, &traffic.sent, count, &traffic.received);
	return traffic.sent != traffic.received;
}
