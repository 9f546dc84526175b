/* Walks a shuffled list whose hot members lie in three cache lines. */
#include "advice/objects.h"

#ifndef ADVISED
struct job {
	long priority;
	char owner[88];
	long weight;
	char command[80];
	struct job *next;
};
#endif

enum {
	COUNT = 1 << 20
};

APART static long walk(const struct job *job)
{
	long total = 0;

	for (; job; job = AT(job, next))
		total += AT(job, priority) * AT(job, weight);
	return total;
}

int main(void)
{
	struct job *jobs = zeroed(COUNT * sizeof(*jobs));
	long *order = shuffled(COUNT), total = 0;

	ADD_ARRAYS(jobs, COUNT);
	for (long i = 1; i < COUNT; i++)
		AT(&jobs[order[i - 1]], next) = &jobs[order[i]];
	for (long round = 0; round < 7; round++) {
		AT(&jobs[round], priority) = AT(&jobs[round], weight) = round;
		total += walk(&jobs[order[0]]);
	}
	printf("%ld\n", total);
}
