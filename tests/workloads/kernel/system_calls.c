/* Spends its time in many kinds of system call. The argument is the number of rounds. */
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	PAGE = 4096,
	ROUNDS_PER_FORK = 20,
};

static char block[PAGE];

static void check(long result)
{
	if (result < 0) {
		perror("system_calls");
		exit(1);
	}
}

static void pass_through(const int ends[2])
{
	check(write(ends[1], block, 200));
	check(poll(&(struct pollfd){ .fd = ends[0], .events = POLLIN }, 1, 0));
	check(read(ends[0], block, sizeof(block)));
}

/* The kernel itself faults on the page, as it copies to it. */
static void read_into_new_page(int file)
{
	char *page = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	check(pread(file, page, PAGE, 0));
	check(munmap(page, PAGE));
}

static void use_file(void)
{
	int file = open("scratch", O_RDWR | O_CREAT, 0600);
	struct stat status;

	check(write(file, block, sizeof(block)));
	check(fstat(file, &status));
	read_into_new_page(file);
	check(close(file));
	check(unlink("scratch"));
}

int main(int argc, char **argv)
{
	int rounds = argc > 1 ? atoi(argv[1]) : 1000, pipe_ends[2], socket_ends[2];

	check(pipe(pipe_ends));
	check(socketpair(AF_UNIX, SOCK_STREAM, 0, socket_ends));
	for (int round = 0; round < rounds; round++) {
		pass_through(pipe_ends);
		pass_through(socket_ends);
		use_file();
		check(getuid());
		check(shmctl(shmget(IPC_PRIVATE, PAGE, 0600), IPC_RMID, NULL));
		if (round % ROUNDS_PER_FORK == 0 && !fork())
			_exit(0);
		wait(NULL);
	}
	return 0;
}
