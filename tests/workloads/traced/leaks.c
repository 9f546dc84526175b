/* For -fsanitize=address: has leaks checked many times, while a busy thread holds the only pointer.
 */
#include <pthread.h>
#include <sanitizer/lsan_interface.h>

#include "work.h"

static volatile int is_done;

static void *hold(void *unused)
{
	void *volatile held = malloc(100);

	while (!is_done)
		work(1000);
	free(held);
	return unused;
}

int main(int argc, char **argv)
{
	pthread_t thread;

	pthread_create(&thread, NULL, hold, NULL);
	for (int i = argc > 1 ? atoi(argv[1]) : 1; i > 0; i--) {
		work(2000000);
		REQUIRE(!__lsan_do_recoverable_leak_check());
	}
	is_done = 1;
	pthread_join(thread, NULL);
	return 0;
}
