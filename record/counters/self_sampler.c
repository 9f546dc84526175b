#include "record/counters/self_sampler.h"

#include <sched.h>
#include <sys/ioctl.h>

#include "common/base/numbers.h"

static size_t ring_size(void)
{
	return 2 * (size_t)getpagesize();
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

bool self_sampler_start(const struct machine *machine, struct perf_event_attr attr,
			struct self_sampler *sampler)
{
	const struct kernel *kernel = machine->kernel;
	int fd = open_on_self(machine, &attr);

	if (fd < 0)
		return false;
	*sampler =
		(struct self_sampler){ kernel, fd, kernel->map(kernel->context, fd, ring_size()) };
	return sampler->ring && !kernel->ioctl(kernel->context, fd, PERF_EVENT_IOC_ENABLE, 0);
}

/* Nothing is consumed, so the ring never wraps. */
void self_sampler_read(const struct self_sampler *sampler, u64_vector *words)
{
	const char *data = (const char *)sampler->ring + getpagesize();
	uint64_t head = __atomic_load_n(&sampler->ring->data_head, __ATOMIC_ACQUIRE);
	struct {
		struct perf_event_header header;
		uint64_t word;
	} record;

	words->count = 0;
	for (uint64_t at = 0; at + sizeof(record) <= head; at += record.header.size) {
		memcpy(&record, data + at, sizeof(record));
		if (record.header.type == PERF_RECORD_SAMPLE)
			vector_push(words, record.word);
	}
}

void self_sampler_close(struct self_sampler *sampler)
{
	const struct kernel *kernel = sampler->kernel;

	if (sampler->ring)
		kernel->unmap(kernel->context, sampler->ring, ring_size());
	if (kernel)
		kernel->close(kernel->context, sampler->fd);
}
