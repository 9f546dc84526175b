#include "record/counters/kernel.h"

#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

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

const struct kernel real_kernel = {
	.root = "",
	.has_bpf = true,
	.open = real_open,
	.ioctl = real_ioctl,
	.read = real_read,
	.close = real_close,
};
