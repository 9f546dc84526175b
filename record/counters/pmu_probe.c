#include "record/counters/pmu_probe.h"

#include <sched.h>
#include <sys/ioctl.h>

#include "common/base/clock.h"
#include "common/base/numbers.h"

#define PATIENCE_NS (10 * NS_PER_MS)

enum {
	PERIOD = 160000, /* cycles; IBS needs a multiple of 16 */
	STEPS_BETWEEN_LOOKS = 10000,
	FEWEST_LOOKS = 500, /* dozens of periods, in case a hypervisor has taken the time */
};

enum finding {
	FOUND,
	NOT_FOUND,
	NO_TELLING, /* the event didn't open, or hardly ran */
};

struct probe_sample {
	struct perf_event_header header;
	uint64_t data_source;
};

/* Nothing is consumed, so the ring never wraps. */
static bool has_sample(const struct perf_event_mmap_page *ring, bool of_memory)
{
	const char *data = (const char *)ring + getpagesize();
	uint64_t head = __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE);
	struct probe_sample sample;

	for (uint64_t at = 0; at + sizeof(sample) <= head; at += sample.header.size) {
		memcpy(&sample, data + at, sizeof(sample));
		uint64_t operation = sample.data_source >> PERF_MEM_OP_SHIFT;

		if (sample.header.type == PERF_RECORD_SAMPLE &&
		    (!of_memory || operation & (PERF_MEM_OP_LOAD | PERF_MEM_OP_STORE)))
			return true;
	}
	return false;
}

/* By CPU time, so that a busy machine makes no difference. The loop loads and stores. */
static bool spin_until_sampled(const struct perf_event_mmap_page *ring, bool of_memory)
{
	uint64_t deadline = clock_ns(CLOCK_THREAD_CPUTIME_ID) + PATIENCE_NS;

	for (int looks = 1; !has_sample(ring, of_memory); looks++) {
		if (looks >= FEWEST_LOOKS && clock_ns(CLOCK_THREAD_CPUTIME_ID) > deadline)
			return false;
		for (volatile int step = 0; step < STEPS_BETWEEN_LOOKS; step++)
			continue;
	}
	return true;
}

/* Not so if it had no counter, or if this thread ran on the other kind of core. */
static bool has_run(const struct kernel *kernel, int fd)
{
	uint64_t count_and_time[2] = { 0 };

	kernel->read(kernel->context, fd, count_and_time, sizeof(count_and_time));
	return count_and_time[1] >= PATIENCE_NS / 4;
}

/* Before Linux 6.2, IBS can watch only a whole CPU. */
static int open_on_self(const struct machine *machine, struct perf_event_attr *attr)
{
	const struct kernel *kernel = machine->kernel;
	int fd = kernel->open(kernel->context, attr, THIS_THREAD, ANY_CPU, -1);
	uint32_t cpu = sched_getcpu();

	if (!number_set_has(&machine->online_cpus, cpu))
		cpu = machine->online_cpus.at[0];
	return fd >= 0 ? fd : kernel->open(kernel->context, attr, ALL_THREADS, cpu, -1);
}

static enum finding look_for_sample(const struct machine *machine, struct perf_event_attr attr,
				    bool of_memory)
{
	const struct kernel *kernel = machine->kernel;
	size_t size = 2 * (size_t)getpagesize();
	enum finding finding = NO_TELLING;
	int fd = open_on_self(machine, &attr);

	if (fd < 0)
		return NO_TELLING;
	struct perf_event_mmap_page *ring = kernel->map(kernel->context, fd, size);

	if (ring && !kernel->ioctl(kernel->context, fd, PERF_EVENT_IOC_ENABLE, 0)) {
		if (spin_until_sampled(ring, of_memory))
			finding = FOUND;
		else if (has_run(kernel, fd))
			finding = NOT_FOUND;
	}
	if (ring)
		kernel->unmap(kernel->context, ring, size);
	kernel->close(kernel->context, fd);
	return finding;
}

static struct perf_event_attr probe_attr(const struct stream *stream, uint32_t type,
					 uint64_t config)
{
	return (struct perf_event_attr){
		.size = sizeof(struct perf_event_attr),
		.type = type,
		.config = config,
		.sample_period = PERIOD,
		.sample_type = PERF_SAMPLE_DATA_SRC,
		.read_format = PERF_FORMAT_TOTAL_TIME_RUNNING,
		.wakeup_events = 1, /* or PEBS would hold samples back until its buffer is full */
		.disabled = 1,
		.exclude_kernel = stream->attr.exclude_kernel,
		.exclude_hv = stream->attr.exclude_kernel,
	};
}

static enum finding look_at_ibs(const struct machine *machine, const struct stream *stream,
				bool of_memory)
{
	const struct pmu *ibs = pmus_find(&machine->pmus, "ibs_op");

	if (!ibs)
		return NO_TELLING;
	struct perf_event_attr attr = probe_attr(stream, ibs->type, 0);

	attr.config2 = stream->attr.config2; /* swfilt, without which nothing can be excluded */
	return look_for_sample(machine, attr, of_memory);
}

static bool is_on_core(const struct pmus *pmus, const struct perf_event_attr *attr)
{
	vector_each(pmu, &pmus->all)
		if (pmu->is_core && (attr->type == pmu->type || attr->type == PERF_TYPE_HARDWARE ||
				     attr->type == PERF_TYPE_HW_CACHE))
			return true;
	return false;
}

bool pmu_probe_is_silent(const struct machine *machine, const struct stream *stream)
{
	if (stream->is_ibs)
		return look_at_ibs(machine, stream, false) == NOT_FOUND;
	if (!is_on_core(&machine->pmus, &stream->attr))
		return false;
	vector_each(pmu, &machine->pmus.all) {
		if (!pmu->is_core)
			continue;
		uint64_t kind = machine->pmus.cores > 1 ? pmu->type : 0;
		struct perf_event_attr attr =
			probe_attr(stream, PERF_TYPE_HARDWARE,
				   kind << PERF_PMU_TYPE_SHIFT | PERF_COUNT_HW_CPU_CYCLES);

		/* PEBS may be silent where the counters aren't. */
		attr.precise_ip = stream->attr.precise_ip > 0;
		enum finding finding = look_for_sample(machine, attr, false);

		if (finding != NO_TELLING)
			return finding == NOT_FOUND;
	}
	return false;
}

bool pmu_probe_has_data_source(const struct machine *machine, const struct stream *ibs)
{
	return machine->release >= KERNEL_RELEASE(6, 1) || look_at_ibs(machine, ibs, true) == FOUND;
}
