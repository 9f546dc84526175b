/* plugins LIBRARY...: loads each in turn, works in its function, and unloads it. With -DNAME, one.
 */
#include <dlfcn.h>

#include "work.h"

#ifdef NAME
void NAME(long milliseconds)
{
	FOR_CPU_TIME(milliseconds)
	{
		work(100000);
	}
}

void (*entry)(long) = NAME;
#else
int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		void *library = dlopen(argv[i], RTLD_NOW);

		REQUIRE(library);
		printf("%ld\n", milliseconds_on(CLOCK_MONOTONIC));
		(*(void (**)(long))dlsym(library, "entry"))(50);
		dlclose(library);
	}
	return 0;
}
#endif
