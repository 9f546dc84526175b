/*
 * Usage: processes MEMORY [true|held]. A parent and its child count in that kind of memory, in step
 * with each other, in neighbouring members or else in the same one. If held, they first print
 * their pids, and wait for their input to end.
 */
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	PAGE = 4096,
	SIZE = 2 * PAGE,
	READ_WRITE = PROT_READ | PROT_WRITE,
};

struct counters {
	long hits;
	long misses;
};

static int segment = -1, fd = -1;

static void create(const char *memory)
{
	char name[32];

	snprintf(name, sizeof(name), "/prec-test-%d", getpid());
	if (!strcmp(memory, "sysv"))
		segment = shmget(IPC_PRIVATE, SIZE, 0600);
	if (!strcmp(memory, "memfd"))
		fd = memfd_create("counters", 0);
	if (!strcmp(memory, "file") || !strcmp(memory, "copied-file"))
		fd = open("counters.db", O_RDWR | O_CREAT, 0600);
	if (!strcmp(memory, "posix")) {
		fd = shm_open(name, O_RDWR | O_CREAT | O_EXCL, 0600);
		shm_unlink(name);
	}
	if (fd >= 0 && ftruncate(fd, SIZE))
		_exit(1);
}

/* The second page. From a file, it is mapped alone. */
static void *attach(int flags)
{
	if (segment >= 0)
		return (char *)shmat(segment, NULL, 0) + PAGE;
	if (fd >= 0)
		return mmap(NULL, PAGE, READ_WRITE, flags, fd, PAGE);
	return (char *)mmap(NULL, SIZE, READ_WRITE, flags | MAP_ANONYMOUS, -1, 0) + PAGE;
}

static void keep_to_cpu(int nth)
{
	cpu_set_t allowed, one;

	sched_getaffinity(0, sizeof(allowed), &allowed);
	CPU_ZERO(&one);
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
		if (CPU_ISSET(cpu, &allowed) && !nth--)
			CPU_SET(cpu, &one);
	sched_setaffinity(0, sizeof(one), &one);
}

/* On a busy machine the two may seldom run at once, so neither gets a round ahead of the other. */
static void begin_round(volatile long (*begun)[64], int self)
{
	long round = begun[self][0]++;

	while (begun[!self][0] <= round)
		for (int i = 0; i < 5000; i++)
			__asm__ volatile("");
}

static __attribute__((noinline)) void count_hits(struct counters *counters)
{
	for (int i = 0; i < 10000; i++)
		__atomic_fetch_add(&counters->hits, 1, __ATOMIC_RELAXED);
}

static __attribute__((noinline)) void count_misses(struct counters *counters)
{
	for (int i = 0; i < 10000; i++)
		__atomic_fetch_add(&counters->misses, 1, __ATOMIC_RELAXED);
}

int main(int argc, char **argv)
{
	const char *memory = argc > 1 ? argv[1] : "", *way = argc > 2 ? argv[2] : "";
	int flags = strncmp(memory, "copied", 6) ? MAP_SHARED : MAP_PRIVATE;
	void *begun = attach(MAP_SHARED);

	create(memory);
	struct counters *counters = attach(flags);

	/* It stays until both have gone. */
	shmctl(segment, IPC_RMID, NULL);
	int is_child = !fork();

	/* At another address, where the memory has a name; or another object at the same one. */
	if (is_child && flags == MAP_SHARED && (segment >= 0 || fd >= 0))
		counters = attach(flags);
	if (is_child && !strcmp(memory, "replaced"))
		counters = (void *)((char *)mmap((char *)counters - PAGE, SIZE, READ_WRITE,
						 flags | MAP_ANONYMOUS | MAP_FIXED, -1, 0) +
				    PAGE);
	keep_to_cpu(is_child);
	if (!strcmp(way, "held")) {
		dprintf(STDOUT_FILENO, "%d\n", getpid());
		getchar();
	}
	for (int round = 0; round < 400; round++) {
		begin_round(begun, is_child);
		(is_child && strcmp(way, "true") ? count_misses : count_hits)(counters);
	}
	wait(NULL);
	return 0;
}
