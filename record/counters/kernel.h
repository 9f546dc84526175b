/*
 * kernel: the one seam between prec and perf_event_open, sysfs and the sysctls, so that tests can
 * stand in for a machine that they don't have.
 */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct kernel {
	const char *root; /* stands before /sys and /proc: "" on a real machine */
	void *context;
	/* These behave as the system calls do: -1 and errno on failure. */
	int (*open)(void *context, struct perf_event_attr *attr, pid_t tid, int cpu, int group_fd);
	int (*ioctl)(void *context, int fd, unsigned long request, unsigned long argument);
	ssize_t (*read)(void *context, int fd, void *bytes, size_t size);
	int (*close)(void *context, int fd);
	bool has_bpf; /* prec may try to load programs */
	/* An event's ring, or NULL. */
	void *(*map)(void *context, int fd, size_t size);
	void (*unmap)(void *context, void *ring, size_t size);
	/* 0 if a child can be sampled by ptrace, or else an errno. NULL never samples that way. */
	int (*try_tracing)(void *context);
	uint32_t (*release)(void *context); /* as KERNEL_RELEASE() */
};

extern const struct kernel real_kernel;
