#include "common/base/parallel.h"

#include <pthread.h>
#include <sched.h>

#include "common/base/alloc.h"

enum {
	MOST_THREADS = 16,
	MEMORY_A_THREAD = 256 << 20,
};

struct jobs {
	void (*job)(void *context, size_t index);
	void *context;
	size_t count;
	size_t next;
};

size_t parallel_core_count(void)
{
	size_t most = MIN(MAX(alloc_memory_cap() / MEMORY_A_THREAD, 1), MOST_THREADS);
	cpu_set_t allowed;

	/* This fails only on a machine with more CPUs than the set has room for. */
	if (sched_getaffinity(0, sizeof(allowed), &allowed))
		return most;
	return MIN((size_t)CPU_COUNT(&allowed), most);
}

static void *work(void *context)
{
	struct jobs *jobs = context;

	for (size_t index;
	     (index = __atomic_fetch_add(&jobs->next, 1, __ATOMIC_RELAXED)) < jobs->count;)
		jobs->job(jobs->context, index);
	return NULL;
}

void parallel_for(size_t count, void (*job)(void *context, size_t index), void *context)
{
	struct jobs jobs = { job, context, count, 0 };
	size_t wanted = MIN(count, parallel_core_count()), started = 0;
	pthread_t helpers[MOST_THREADS];

	while (started + 1 < wanted && !pthread_create(&helpers[started], NULL, work, &jobs))
		started++;
	work(&jobs);
	while (started)
		pthread_join(helpers[--started], NULL);
}
