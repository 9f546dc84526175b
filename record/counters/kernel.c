#include "record/counters/kernel.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "common/arch/arch.h"
#include "common/base/numbers.h"
#include "record/counters/traced_child.h"

#define UNUSED __attribute__((unused))

static int real_open(UNUSED void *context, struct perf_event_attr *attr, pid_t tid, int cpu,
		     int group_fd)
{
	return syscall(SYS_perf_event_open, attr, tid, cpu, group_fd, PERF_FLAG_FD_CLOEXEC);
}

static int real_ioctl(UNUSED void *context, int fd, unsigned long request, unsigned long argument)
{
	return ioctl(fd, request, argument);
}

static ssize_t real_read(UNUSED void *context, int fd, void *bytes, size_t size)
{
	return read(fd, bytes, size);
}

static int real_close(UNUSED void *context, int fd)
{
	return close(fd);
}

static void *real_map(UNUSED void *context, int fd, size_t size)
{
	void *ring = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	return ring == MAP_FAILED ? NULL : ring;
}

static void real_unmap(UNUSED void *context, void *ring, size_t size)
{
	munmap(ring, size);
}

static uint32_t real_release(UNUSED void *context)
{
	struct utsname names = { 0 };

	uname(&names);
	return parse_kernel_release(names.release);
}

static void idle(UNUSED void *context)
{
	pause();
}

/* Threads are found in /proc, so that has to be of our own pid namespace. */
static int real_try_tracing(UNUSED void *context)
{
	char own[16] = "";

	if (!arch_of_host()->traced)
		return EOPNOTSUPP;
	if (readlink("/proc/self", own, sizeof(own) - 1) < 0 || strtol(own, NULL, 10) != getpid())
		return ENOENT;
	AUTO(traced_child_end) pid_t child = 0;

	return traced_child_start(idle, NULL, &child);
}

const struct kernel real_kernel = {
	.root = "",
	.has_bpf = true,
	.open = real_open,
	.ioctl = real_ioctl,
	.read = real_read,
	.close = real_close,
	.map = real_map,
	.unmap = real_unmap,
	.try_tracing = real_try_tracing,
	.release = real_release,
};
