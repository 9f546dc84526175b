#include "record/capture/losses.h"

#include <poll.h>
#include <sys/ioctl.h>
#include <time.h>

#include "common/resolver/records.h"
#include "record/counters/machine.h"

enum {
	TICK_NS = 50000,
	POLL_MS = 10,
	MOST_POLLS = 100,
};

/* Has a timer write to an empty ring, and takes what arrives. Needs the right to watch a CPU. */
static void provoke_record(const struct kernel *kernel, struct rings *rings, size_t index,
			   byte_buffer *records)
{
	const struct ring *ring = &rings->all.at[index];
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_CPU_CLOCK,
		.sample_period = TICK_NS,
		.wakeup_events = 1,
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC,
	};
	AUTO(close_fd) int fd = kernel->open(kernel->context, &attr, ALL_THREADS, ring->cpu, -1);

	if (fd < 0 || ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd))
		return;
	for (int polls = 0; !records->count && polls < MOST_POLLS; polls++) {
		poll(&(struct pollfd){ .fd = fd, .events = POLLIN }, 1, POLL_MS);
		rings_take(rings, index, records);
	}
}

/* What the rings dropped after their last records. False if one of them won't say. */
static bool count_unreported(const struct kernel *kernel, struct rings *rings, uint64_t *ret)
{
	uint64_t lost = 0;

	for (size_t index = 0; index < rings->all.count; index++) {
		AUTO_VECTOR byte_buffer records = { 0 };

		provoke_record(kernel, rings, index, &records);
		if (!records.count)
			return false;
		if (record_header(records.at).type == PERF_RECORD_LOST)
			lost += word_at(record_body(records.at).at, 1);
	}
	*ret = lost;
	return true;
}

struct missed_ticks losses_settle(const struct counters *counters, struct rings *rings,
				  struct recorder_news *news)
{
	const struct stream *timer = streams_first_timer(&counters->streams);
	struct loss_counts counts = counters_read_lost(counters);

	news->lost = counts.own;
	/* If there is no telling them apart, too many is the safer error. */
	if (counts.mixed && rings->came_near_full &&
	    !count_unreported(counters->kernel, rings, &news->lost_at_end))
		news->lost += counts.mixed;
	return timer ? (struct missed_ticks){ counts.mixed, timer->attr.sample_period }
		     : (struct missed_ticks){ 0 };
}
