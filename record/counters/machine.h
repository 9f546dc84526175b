/*
 * machine: what this kernel offers this user. Sysctls, capabilities, security modules and the
 * kernel's age all have a say, so each ability is found by opening an event that needs it.
 */
#pragma once

#include "record/counters/kernel.h"
#include "record/events/pmu.h"

/* For the `tid` and `cpu` of perf_event_open. */
enum {
	THIS_THREAD = 0,
	ALL_THREADS = -1,
	ANY_CPU = -1,
};

enum {
	LARGEST_RING = 32 << 20,
	LARGEST_RINGS_IN_ALL = 512 << 20,
};

struct machine {
	const struct kernel *kernel;
	struct pmus pmus;
	u32_vector online_cpus;
	uint32_t release;    /* as KERNEL_RELEASE(), for what no open can tell */
	int paranoid;	     /* kernel.perf_event_paranoid; -1 if unknown */
	uint64_t max_rate;   /* kernel.perf_event_max_sample_rate */
	uint64_t ring_limit; /* the most bytes that prec would map for each CPU */
	int refusal;	     /* the errno for the most modest event there is, or 0 if that opens */
	/* With ptrace standing in, `refusal` moves to `perf_refusal`, and all else is the tracer's.
	 */
	bool is_traced;
	int perf_refusal;
	bool samples_kernel;
	bool has_symbol_records;   /* Linux 5.1 */
	bool has_build_ids;	   /* Linux 5.12 */
	bool has_weight_struct;	   /* Linux 5.12 */
	bool has_lost_counts;	   /* Linux 6.0 */
	bool inherits_group_reads; /* Linux 6.12 */
};

void machine_probe(const struct kernel *kernel, struct machine *machine);
void machine_use_tracer(struct machine *machine);
/* Lockdown refuses them, and logs that, so this is asked only when it matters. */
bool machine_gives_kernel_registers(const struct machine *machine);
void machine_free(struct machine *machine);

/* An event that is disabled, would do nothing if enabled, and needs no privilege. */
struct perf_event_attr machine_modest_attr(void);
/* Opens an event that is disabled and closes it again. Returns 0 or the errno. */
int machine_try(const struct machine *machine, struct perf_event_attr attr, pid_t tid, int cpu);
