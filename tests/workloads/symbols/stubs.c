/* Calls two functions of the C library through the PLT, twice and three times. */
#include <unistd.h>

__attribute__((noinline)) void call_stubs(void)
{
	for (int i = 0; i < 2; i++)
		getppid();
	for (int i = 0; i < 3; i++)
		getuid();
}

int main(void)
{
	call_stubs();
	return 0;
}
