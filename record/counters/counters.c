#include "record/counters/counters.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/resource.h>

#include "record/counters/attach.h"
#include "record/events/plan.h"

enum {
	TRACKING_STREAM = 0
};

/* Events times threads times CPUs soon passes the usual soft limit, and binaries need more. */
static void raise_file_limit(void)
{
	struct rlimit limit;

	if (!getrlimit(RLIMIT_NOFILE, &limit) && limit.rlim_cur < limit.rlim_max) {
		limit.rlim_cur = limit.rlim_max;
		setrlimit(RLIMIT_NOFILE, &limit);
	}
}

static void take_setup(struct counters *counters, struct setup *setup)
{
	counters->names = setup->names;
	counters->events = setup->events;
	counters->streams = setup->streams;
	counters->notes = setup->notes;
	*setup = (struct setup){ .labels = setup->labels, .groups = setup->groups };
}

static struct error *read_ids(struct counters *counters)
{
	const struct kernel *kernel = counters->kernel;

	vector_each(counter, &counters->open) {
		if (kernel->ioctl(kernel->context, counter->fd, PERF_EVENT_IOC_ID,
				  (uintptr_t)&counter->id))
			return error_from_errno(errno, "cannot read the id of an event");
		vector_push(&counters->streams.at[counter->stream].ids, counter->id);
	}
	return NULL;
}

struct error *counters_open(const struct kernel *kernel, const struct sampling_request *request,
			    const struct sampling_scope *scope, struct counters **ret)
{
	AUTO(counters_destroy_at) struct counters *counters = NEW(struct counters);
	AUTO(machine_free) struct machine machine = { 0 };
	AUTO(setup_free) struct setup setup = { 0 };

	counters->kernel = kernel;
	raise_file_limit();
	machine_probe(kernel, &machine);
	TRY(setup_settle(&machine, request, scope, &setup));
	TRY(attach_all(&machine, scope, &setup, counters));
	take_setup(counters, &setup);
	TRY(read_ids(counters));
	*ret = TAKE(counters);
	return NULL;
}

void counters_destroy(struct counters *counters)
{
	if (!counters)
		return;
	attach_close_from(counters, 0);
	vector_free(&counters->open);
	vector_each(stream, &counters->streams)
		vector_free(&stream->ids);
	vector_free(&counters->streams);
	vector_free(&counters->events);
	vector_free(&counters->threads);
	string_vector_free(&counters->notes);
	arena_free(&counters->names);
	free(counters);
}

/* Leaves to the exec what waits for it, so that the held copy of prec is never recorded. */
static struct error *start(const struct counters *counters, bool tracking)
{
	const struct kernel *kernel = counters->kernel;

	vector_each(counter, &counters->open) {
		if (!counter->leads || (counter->stream == TRACKING_STREAM) != tracking ||
		    counters->streams.at[counter->stream].attr.enable_on_exec)
			continue;
		if (kernel->ioctl(kernel->context, counter->fd, PERF_EVENT_IOC_ENABLE, 0))
			return error_from_errno(errno, "cannot start recording on CPU %d",
						counter->cpu);
	}
	return NULL;
}

struct error *counters_start_tracking(struct counters *counters)
{
	return start(counters, true);
}

struct error *counters_start_sampling(struct counters *counters)
{
	return start(counters, false);
}

static void stop(const struct counters *counters, bool tracking)
{
	const struct kernel *kernel = counters->kernel;

	vector_each(counter, &counters->open)
		if (counter->leads && (counter->stream == TRACKING_STREAM) == tracking)
			kernel->ioctl(kernel->context, counter->fd, PERF_EVENT_IOC_DISABLE, 0);
}

/* Tracking stops last, so that no sample lacks its mapping. */
void counters_stop(struct counters *counters)
{
	stop(counters, false);
	stop(counters, true);
}

static uint64_t read_lost(const struct counters *counters, const struct counter *counter)
{
	const struct stream *stream = &counters->streams.at[counter->stream];
	const struct kernel *kernel = counters->kernel;
	/* A group gives its size, then a value, an id and a loss for each member. */
	uint64_t words[1 + 3 * (MOST_EVENTS + 1)];

	if (!(stream->attr.read_format & PERF_FORMAT_LOST))
		return 0;
	ssize_t size = kernel->read(kernel->context, counter->fd, words, sizeof(words));
	size_t count = MAX(size, 0) / sizeof(*words);

	if (!(stream->attr.read_format & PERF_FORMAT_GROUP))
		return count == 2 ? words[1] : 0;
	/* The other members are read through their own descriptors. */
	for (size_t at = 1; at + 3 <= count; at += 3)
		if (words[at + 1] == counter->id)
			return words[at + 2];
	return 0;
}

uint64_t counters_read_lost(const struct counters *counters)
{
	uint64_t lost = 0;

	vector_each(counter, &counters->open)
		lost += read_lost(counters, counter);
	return lost;
}
