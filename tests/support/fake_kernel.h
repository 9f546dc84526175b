/*
 * fake_kernel: a machine that the tests don't have. It is a sysfs and /proc tree in a temporary
 * folder, and a perf_event_open that refuses what the real one refuses. It has CPUs 0 to 3 online,
 * of which 2 and 3 are the small cores of Alder Lake, and CPU 4 offline.
 */
#pragma once

#include "common/base/cleanup.h"
#include "common/base/vector.h"
#include "record/counters/kernel.h"

enum fake_model {
	FAKE_VM,	  /* no PMU */
	FAKE_VM_WITH_PMU, /* Intel counters, but no PEBS */
	FAKE_SKYLAKE,
	FAKE_ICE_LAKE,
	FAKE_SAPPHIRE_RAPIDS,
	FAKE_ALDER_LAKE,
	FAKE_ZEN4,
	FAKE_ZEN5, /* under a kernel that has swfilt */
};

enum {
	FAKE_CPUS = 4,
	FAKE_ATOM_TYPE = 10,
	FAKE_IBS_TYPE = 11,
	FAKE_MSR_TYPE = 12,
	FAKE_PID = 100, /* a process of the user's, with one thread */
};

struct fake_event {
	struct perf_event_attr attr;
	pid_t tid;
	int cpu;
	int leader; /* its own descriptor, if it leads */
	bool is_open;
	bool is_enabled;
	uint32_t pmu;	   /* the type of the PMU that took it */
	uint32_t counters; /* a bit for each general counter that could hold it; 0 if it needs none
			    */
	uint64_t lost;
	struct perf_event_mmap_page *ring; /* or NULL */
};

struct fake_thread {
	pid_t tid;
	bool is_foreign; /* another user's */
	bool has_exited; /* though /proc still lists it */
};

/* Where a timer's ticks fall in the skid loop. */
struct fake_ticks {
	int on_load, on_next, elsewhere;
};

struct fake_kernel {
	struct kernel kernel;
	char *root;
	enum fake_model model;
	/* Tests may change these. */
	int version;	  /* 612 for Linux 6.12 */
	bool is_root;	  /* starts as true */
	int blocked_with; /* the errno of every open, as under seccomp */
	int pebs_error;	  /* the errno of every precise Intel event */
	bool is_locked_down;
	bool is_silent;		/* no PMU ever interrupts */
	bool is_precise_silent; /* PEBS and IBS don't */
	bool is_crowded;       /* others hold all counters, so hardware events open and never run */
	bool has_ibs_backport; /* IBS fills data_src, whatever the version */
	struct fake_ticks ticks; /* at first, all on the next instruction */
	size_t most_files;	 /* how many can be open at once */
	void (*before_open)(struct fake_kernel *fake, pid_t tid);
	/* These have setters. */
	int paranoid;
	uint64_t max_rate;
	VECTOR(struct fake_thread) threads;
	VECTOR(struct fake_event) events; /* by descriptor, which is never reused */
	size_t open_count;
	size_t enable_count; /* of events without a ring: prec's probes of itself have one */
};

RETURNS_NONNULL struct fake_kernel *fake_kernel_new(enum fake_model model);
/* Fails the test if a descriptor is still open. */
void fake_kernel_destroy(struct fake_kernel *fake);
DEFINE_CLEANUP(struct fake_kernel, fake_kernel_destroy)

#define FAKE_KERNEL(name, model)                                                                   \
	AUTO(fake_kernel_destroy_at) struct fake_kernel *name = fake_kernel_new(model)

/* Writes a line to a file under the root, making the folders on the way. */
PRINTF_LIKE(3)
void fake_write(const struct fake_kernel *fake, const char *text, const char *path_format, ...);
/* Becomes an ordinary user, at that kernel.perf_event_paranoid. */
void fake_become_user(struct fake_kernel *fake, int paranoid);
void fake_set_max_rate(struct fake_kernel *fake, uint64_t rate);
void fake_add_thread(struct fake_kernel *fake, pid_t pid, struct fake_thread thread);
/* Every timer counts these as lost, whatever ran, and whatever it excludes or filters. */
void fake_miss_ticks(struct fake_kernel *fake, uint64_t count);
/* Returns the descriptor, or minus the errno. */
int fake_open(struct fake_kernel *fake, struct perf_event_attr attr, pid_t tid, int cpu,
	      int group_fd);
void fake_close_all(struct fake_kernel *fake);
