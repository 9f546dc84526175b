/* Runs two functions at once, on two different CPUs. */
#pragma once

#include <pthread.h>
#include <sched.h>

static void start_on(pthread_t *thread, int nth_cpu, void *(*work)(void *), void *argument)
{
	cpu_set_t allowed, one;
	pthread_attr_t attributes;

	sched_getaffinity(0, sizeof(allowed), &allowed);
	pthread_attr_init(&attributes);
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		CPU_ZERO(&one);
		CPU_SET(cpu, &one);
		if (CPU_ISSET(cpu, &allowed) && !nth_cpu--)
			pthread_attr_setaffinity_np(&attributes, sizeof(one), &one);
	}
	pthread_create(thread, &attributes, work, argument);
	pthread_attr_destroy(&attributes);
}

static void run_pair(void *(*first)(void *), void *one, void *(*second)(void *), void *other)
{
	pthread_t threads[2];

	start_on(&threads[0], 0, first, one);
	start_on(&threads[1], 1, second, other);
	pthread_join(threads[0], NULL);
	pthread_join(threads[1], NULL);
}
