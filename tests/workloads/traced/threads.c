/*
 * threads IDLE: that many threads wait, while the last one to start works.
 * threads exec COUNT: a thread execs while others work, that many times over.
 */
#include <pthread.h>

#include "work.h"

static pthread_barrier_t finish;
static char **words;

static void *wait_for_finish(void *unused)
{
	pthread_barrier_wait(&finish);
	return unused;
}

/* For several times as long as the sampler takes to meet 2,000 threads, even under ASan. */
__attribute__((noinline)) void *work_alone(void *unused)
{
	FOR_CPU_TIME(1500)
	{
		work(100000);
	}
	return unused;
}

static void *work_forever(void *unused)
{
	for (;;)
		work(100000);
	return unused;
}

static void *exec_again(void *unused)
{
	char count[16];

	work(500000);
	snprintf(count, sizeof(count), "%d", atoi(words[2]) - 1);
	execl(words[0], words[0], "exec", count, NULL);
	REQUIRE(unused);
	return unused;
}

static pthread_t start(void *(*run)(void *))
{
	pthread_attr_t small;
	pthread_t thread;

	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, 1 << 17);
	REQUIRE(!pthread_create(&thread, &small, run, NULL));
	return thread;
}

int main(int argc, char **argv)
{
	words = argv;
	if (argc == 3 && atoi(argv[2])) {
		start(work_forever);
		start(exec_again);
		work_forever(NULL);
	}
	int idle = atoi(argv[1]);

	pthread_barrier_init(&finish, NULL, idle + 1);
	for (int i = 0; i < idle; i++)
		start(wait_for_finish);
	if (idle)
		pthread_join(start(work_alone), NULL);
	pthread_barrier_wait(&finish);
	return 0;
}
