#include "tests/support/fake_recording.h"

struct fake_recording fake_recording_new(enum fake_model model)
{
	struct fake_recording recording = { .fake = fake_kernel_new(model) };

	vector_push(&recording.scope.pids, FAKE_PID);
	return recording;
}

void fake_recording_free(struct fake_recording *recording)
{
	counters_destroy(recording->counters);
	string_vector_free(&recording->request.event_lists);
	vector_free(&recording->scope.cpus);
	vector_free(&recording->scope.pids);
	vector_free(&recording->scope.tids);
	fake_kernel_destroy(recording->fake);
}

struct error *fake_record(struct fake_recording *recording, const char *list)
{
	counters_destroy(TAKE(recording->counters));
	if (list)
		vector_push(&recording->request.event_lists, must_strdup(list));
	struct error *error = counters_open(&recording->fake->kernel, &recording->request,
					    &recording->scope, &recording->counters);

	string_vector_free(&recording->request.event_lists);
	return error;
}

const struct stream *stream_at(const struct fake_recording *recording, size_t index)
{
	assert_in_range(index, 0, recording->counters->streams.count - 1);
	return &recording->counters->streams.at[index];
}

const struct perf_event_attr *attr_at(const struct fake_recording *recording, size_t index)
{
	return &stream_at(recording, index)->attr;
}

const struct event *event_at(const struct fake_recording *recording, size_t index)
{
	assert_in_range(index, 0, recording->counters->events.count - 1);
	return &recording->counters->events.at[index];
}

uint32_t cpus_of_stream(const struct fake_recording *recording, size_t index)
{
	uint32_t cpus = 0;

	vector_each(counter, &recording->counters->open)
		if (counter->stream == index)
			cpus |= BIT(recording->fake->events.at[counter->fd].cpu);
	return cpus;
}

uint32_t leader_of_stream(const struct fake_recording *recording, size_t index)
{
	int leader = -1;

	vector_each(counter, &recording->counters->open)
		if (counter->stream == index)
			leader = recording->fake->events.at[counter->fd].leader;
	vector_each(counter, &recording->counters->open)
		if (counter->fd == leader)
			return counter->stream;
	return NO_ID;
}
