/*
 * Preloaded into prec, it adds a million to the losses that each running perf event reports, as a
 * kernel does that counts the ticks that it missed while other programs ran.
 */
#include <linux/perf_event.h>
#include <stdint.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved */
ssize_t read(int fd, void *bytes, size_t size)
{
	ssize_t length = syscall(SYS_read, fd, bytes, size);
	uint64_t *count_and_lost = bytes, id;

	if (length == 2 * sizeof(id) && !ioctl(fd, PERF_EVENT_IOC_ID, &id) && count_and_lost[0])
		count_and_lost[1] += 1000000;
	return length;
}
