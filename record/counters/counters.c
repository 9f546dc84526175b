#include "record/counters/counters.h"

#include <errno.h>
#include <sys/ioctl.h>

#include "common/base/files.h"
#include "record/counters/attach.h"
#include "record/counters/filters.h"
#include "record/counters/gates.h"

enum {
	TRACKING_STREAM = 0
};

static void take_setup(struct counters *counters, struct setup *setup)
{
	counters->names = setup->names;
	counters->events = setup->events;
	counters->streams = setup->streams;
	counters->filters = setup->filters;
	counters->tree = setup->tree;
	counters->why_no_tree = setup->why_no_tree;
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
	counters->is_traced = request->is_traced;
	/* Events times threads times CPUs soon passes the soft limit, and binaries need more. */
	file_raise_limit();
	machine_probe(kernel, &machine);
	if (request->is_traced)
		machine_use_tracer(&machine);
	TRY(setup_settle(&machine, request, scope, &setup));
	gates_load(&(struct attribute_inputs){ &machine, request, scope }, &setup);
	if (request->is_traced)
		for (size_t i = 0; i < setup.streams.count; i++)
			vector_push(&setup.streams.at[i].ids, i + 1);
	else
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
	stream_filters_free(&counters->filters);
	gate_destroy(counters->tree);
	error_destroy(counters->why_no_tree);
	vector_free(&counters->events);
	vector_free(&counters->threads);
	string_vector_free(&counters->notes);
	arena_free(&counters->names);
	free(counters);
}

static struct error *start(const struct counters *counters, bool tracking, bool awaits_exec)
{
	const struct kernel *kernel = counters->kernel;

	vector_each(counter, &counters->open) {
		if (!counter->leads || (counter->stream == TRACKING_STREAM) != tracking ||
		    (awaits_exec && counters->streams.at[counter->stream].attr.enable_on_exec))
			continue;
		if (kernel->ioctl(kernel->context, counter->fd, PERF_EVENT_IOC_ENABLE, 0))
			return error_from_errno(errno, "cannot start recording on CPU %d",
						counter->cpu);
	}
	return NULL;
}

/* Leaves to the exec what waits for it, so that the held copy of prec is never recorded. */
struct error *counters_start_tracking(struct counters *counters)
{
	return start(counters, true, true);
}

struct error *counters_start_sampling(struct counters *counters)
{
	return start(counters, false, !counters->has_paused);
}

static void stop(const struct counters *counters, bool tracking)
{
	const struct kernel *kernel = counters->kernel;

	vector_each(counter, &counters->open)
		if (counter->leads && (counter->stream == TRACKING_STREAM) == tracking)
			kernel->ioctl(kernel->context, counter->fd, PERF_EVENT_IOC_DISABLE, 0);
}

void counters_pause_sampling(struct counters *counters)
{
	counters->has_paused = true;
	stop(counters, false);
}

/* Tracking stops last, so that no sample lacks its mapping. */
void counters_stop(struct counters *counters)
{
	stop(counters, false);
	stop(counters, true);
}

struct reading {
	uint64_t count;
	uint64_t lost;
};

static struct reading read_counter(const struct counters *counters, const struct counter *counter)
{
	uint64_t format = counters->streams.at[counter->stream].attr.read_format;
	const struct kernel *kernel = counters->kernel;
	/* A group gives its size, then a value, an id and perhaps a loss for each member. */
	uint64_t words[1 + 3 * (2 * MOST_EVENTS + 1)];
	ssize_t size = kernel->read(kernel->context, counter->fd, words, sizeof(words));
	bool in_group = format & PERF_FORMAT_GROUP, has_lost = format & PERF_FORMAT_LOST;
	size_t count = MAX(size, 0) / sizeof(*words), each = 1 + in_group + has_lost;

	/* The other members are read through their own descriptors. */
	for (size_t at = in_group; at + each <= count; at += each)
		if (!in_group || words[at + 1] == counter->id)
			return (struct reading){ words[at], has_lost ? words[at + each - 1] : 0 };
	return (struct reading){ 0 };
}

/* A timer or IBS fires whatever runs, and the kernel then discards what the attr excludes. */
static bool discards_samples(const struct counters *counters, uint32_t index)
{
	const struct stream *stream = &counters->streams.at[index];
	const struct perf_event_attr *attr = &stream->attr;

	return counters->filters.at[index].program ||
	       ((stream_is_timer(stream) || stream->is_ibs) &&
		(attr->exclude_idle || attr->exclude_user || attr->exclude_kernel));
}

struct loss_counts counters_read_lost(const struct counters *counters)
{
	struct loss_counts lost = { 0 };

	vector_each(counter, &counters->open) {
		if (!(counters->streams.at[counter->stream].attr.read_format & PERF_FORMAT_LOST))
			continue;
		uint64_t count = read_counter(counters, counter).lost;

		/* A command's timers on whole CPUs are among these, as they exclude idle time. */
		if (discards_samples(counters, counter->stream))
			lost.mixed += count;
		else
			lost.own += count;
	}
	return lost;
}

static uint64_t count_of(const struct counters *counters, uint32_t stream)
{
	uint64_t count = 0;

	vector_each(counter, &counters->open)
		if (counter->stream == stream)
			count += read_counter(counters, counter).count;
	return count;
}

uint64_t counters_read_dropped(const struct counters *counters)
{
	uint64_t dropped = 0;

	for (uint32_t index = 0; index < counters->filters.count; index++) {
		const struct stream_filter *filter = &counters->filters.at[index];
		const struct perf_event_attr *attr = &counters->streams.at[index].attr;

		if (filter->gate)
			dropped += gate_left_out(filter->gate);
		if (!filter->for_tracepoint)
			continue;
		uint64_t seen = count_of(counters, filter->unfiltered);
		uint64_t kept = count_of(counters, index);

		dropped += (seen - MIN(kept, seen)) / (attr->freq ? 1 : attr->sample_period);
	}
	return dropped;
}
