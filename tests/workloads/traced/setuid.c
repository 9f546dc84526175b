/* setuid PROGRAM COUNT: runs a setuid copy of itself that many times, each after some work. */
#include <fcntl.h>
#include <sys/wait.h>

#include "work.h"

int main(int argc, char **argv)
{
	static char ballast[100000];
	int status;

	if (argc != 3)
		return argc != 6 || strcmp(getenv("KEPT") ?: "", "yes") != 0 || geteuid();
	/* Long arguments lengthen the part of an exec in which a tracer can spoil it. */
	memset(ballast, 'x', sizeof(ballast) - 1);
	setenv("KEPT", "yes", 1);
	for (int i = atoi(argv[2]); i > 0; i--) {
		if (!fork()) {
			FOR_CPU_TIME(5)
			{
				work(1000);
			}
			char *words[] = {
				argv[1], ballast, ballast, ballast, ballast, ballast, NULL
			};

			if (i % 2)
				fexecve(open(argv[1], O_PATH | O_CLOEXEC), words, environ);
			execv(argv[1], words);
			return 2;
		}
		REQUIRE(wait(&status) > 0 && !status);
	}
	return 0;
}
