/* short_lives COUNT: starts that many processes, one after another, which exec and end at once. */
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>

int main(int argc, char **argv)
{
	char *words[] = { argv[0], NULL };

	for (long left = argc > 1 ? atol(argv[1]) : 0; left > 0; left--) {
		pid_t child;

		if (posix_spawn(&child, argv[0], NULL, NULL, words, NULL) ||
		    waitpid(child, NULL, 0) != child)
			return 1;
	}
	return 0;
}
