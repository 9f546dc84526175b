#include "record/counters/machine.h"

#include <errno.h>
#include <sys/resource.h>

#include "common/base/files.h"
#include "common/base/numbers.h"

enum {
	USUAL_MAX_RATE = 100000,
	MOST_STOPS_A_SECOND = 10000,
};

struct perf_event_attr machine_modest_attr(void)
{
	return (struct perf_event_attr){
		.size = sizeof(struct perf_event_attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.disabled = 1,
		.exclude_kernel = 1,
		.exclude_hv = 1,
	};
}

int machine_try(const struct machine *machine, struct perf_event_attr attr, pid_t tid, int cpu)
{
	const struct kernel *kernel = machine->kernel;

	attr.disabled = 1;
	int fd = kernel->open(kernel->context, &attr, tid, cpu, -1);

	if (fd < 0)
		return errno;
	kernel->close(kernel->context, fd);
	return 0;
}

/* Whether the modest event still opens after these changes to `attr`. */
#define OPENS_WITH(machine, ...)                                                                   \
	({                                                                                         \
		struct perf_event_attr attr = machine_modest_attr();                               \
		__VA_ARGS__;                                                                       \
		!machine_try(machine, attr, THIS_THREAD, ANY_CPU);                                 \
	})

static void probe_abilities(struct machine *machine)
{
	machine->refusal = machine_try(machine, machine_modest_attr(), THIS_THREAD, ANY_CPU);
	if (machine->refusal)
		return;
	machine->samples_kernel = OPENS_WITH(machine, attr.exclude_kernel = 0);
	machine->has_symbol_records = OPENS_WITH(machine, attr.ksymbol = 1);
	machine->has_build_ids = OPENS_WITH(machine, attr.build_id = 1);
	machine->has_weight_struct =
		OPENS_WITH(machine, attr.sample_type = PERF_SAMPLE_WEIGHT_STRUCT);
	machine->has_lost_counts = OPENS_WITH(machine, attr.read_format = PERF_FORMAT_LOST);
	machine->inherits_group_reads =
		OPENS_WITH(machine, attr.inherit = 1, attr.read_format = PERF_FORMAT_GROUP,
			   attr.sample_type = PERF_SAMPLE_READ | PERF_SAMPLE_TID);
}

bool machine_gives_kernel_registers(const struct machine *machine)
{
	return OPENS_WITH(machine, attr.sample_type = PERF_SAMPLE_REGS_INTR,
			  attr.sample_regs_intr = 1);
}

static long read_sysctl(const char *root, const char *name, long fallback)
{
	AUTO_FREE char *text = file_read_text("%s/proc/sys/kernel/%s", root, name);

	return text ? strtol(text, NULL, 10) : fallback;
}

static void read_online_cpus(const char *root, u32_vector *cpus)
{
	AUTO_FREE char *text = file_read_text("%s/sys/devices/system/cpu/online", root);

	if (text && !error_discard(parse_number_set(text, cpus)))
		return;
	cpus->count = 0;
	for (long cpu = 0, count = sysconf(_SC_NPROCESSORS_ONLN); cpu < MAX(count, 1); cpu++)
		vector_push(cpus, cpu);
}

/* A user may lock so much for each CPU, and beyond that, as much as for anything else. */
static uint64_t find_ring_limit(const struct machine *machine)
{
	uint64_t cpus = machine->online_cpus.count, limit = LARGEST_RING;
	uint64_t allowed = MIN(LARGEST_RING, LARGEST_RINGS_IN_ALL / cpus);
	long each = read_sysctl(machine->kernel->root, "perf_event_mlock_kb", 0);
	struct rlimit lockable = { 0 };

	getrlimit(RLIMIT_MEMLOCK, &lockable);
	if (geteuid() && machine->paranoid >= 0)
		allowed = MIN(allowed, each * 1024 + MIN(lockable.rlim_cur / cpus, allowed));
	while (limit > allowed)
		limit /= 2;
	return limit;
}

void machine_probe(const struct kernel *kernel, struct machine *machine)
{
	long max_rate = read_sysctl(kernel->root, "perf_event_max_sample_rate", USUAL_MAX_RATE);

	*machine = (struct machine){
		.kernel = kernel,
		.release = kernel->release(kernel->context),
		.paranoid = read_sysctl(kernel->root, "perf_event_paranoid", -1),
		.max_rate = MAX(max_rate, 1),
	};
	pmus_discover(kernel->root, &machine->pmus);
	read_online_cpus(kernel->root, &machine->online_cpus);
	machine->ring_limit = find_ring_limit(machine);
	probe_abilities(machine);
}

void machine_use_tracer(struct machine *machine)
{
	pmus_free(&machine->pmus);
	*machine = (struct machine){
		.kernel = machine->kernel,
		.online_cpus = machine->online_cpus,
		.paranoid = machine->paranoid,
		.max_rate = MOST_STOPS_A_SECOND,
		.ring_limit = LARGEST_RING,
		.is_traced = true,
		.perf_refusal = machine->refusal,
	};
}

void machine_free(struct machine *machine)
{
	pmus_free(&machine->pmus);
	vector_free(&machine->online_cpus);
}
