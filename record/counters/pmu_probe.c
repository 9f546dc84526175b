#include "record/counters/pmu_probe.h"

#include "common/base/clock.h"
#include "common/base/numbers.h"
#include "record/counters/self_sampler.h"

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

static bool has_sample(const struct self_sampler *sampler, bool of_memory)
{
	AUTO_VECTOR u64_vector sources = { 0 };

	self_sampler_read(sampler, &sources);
	vector_each(source, &sources)
		if (!of_memory ||
		    *source >> PERF_MEM_OP_SHIFT & (PERF_MEM_OP_LOAD | PERF_MEM_OP_STORE))
			return true;
	return false;
}

/* By CPU time, so that a busy machine makes no difference. The loop loads and stores. */
static bool spin_until_sampled(const struct self_sampler *sampler, bool of_memory)
{
	uint64_t deadline = clock_ns(CLOCK_THREAD_CPUTIME_ID) + PATIENCE_NS;

	for (int looks = 1; !has_sample(sampler, of_memory); looks++) {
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

static enum finding look_for_sample(const struct machine *machine, struct perf_event_attr attr,
				    bool of_memory)
{
	AUTO(self_sampler_close) struct self_sampler sampler = { 0 };

	if (!self_sampler_start(machine, attr, &sampler))
		return NO_TELLING;
	if (spin_until_sampled(&sampler, of_memory))
		return FOUND;
	return has_run(machine->kernel, sampler.fd) ? NOT_FOUND : NO_TELLING;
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
