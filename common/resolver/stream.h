/*
 * stream: one perf_event_attr as it was opened, on however many CPUs and threads, and the events
 * that its samples count for. This is all that the resolver is told about how records were made.
 */
#pragma once

#include <linux/perf_event.h>

#include "common/model/event.h"

enum stream_routing {
	ROUTE_NOWHERE,	      /* tracking only, or a leader such as mem-loads-aux */
	ROUTE_TO_EVENT,	      /* every sample counts for `event` */
	ROUTE_BY_INSTRUCTION, /* the timer source: by what the blamed instruction does */
	ROUTE_BY_DATA_SOURCE, /* IBS: by the operation in data_src; other operations are dropped */
	ROUTE_WAITS, /* time spent blocked counts for `event`, and preempted for the next */
};

struct stream {
	struct perf_event_attr attr;
	u64_vector ids; /* from PERF_EVENT_IOC_ID, one for each descriptor */
	enum stream_routing routing;
	bool is_ibs;	  /* its addresses are exact, whatever precise_ip says */
	bool is_filtered; /* the resolver asks its filter about each sample */
	bool is_filtered_by_period;
	bool copies_only_top;	    /* of the stack: enough for the innermost callers alone */
	bool has_stacks_in_payload; /* which the resolver's amender takes out */
	/* Indexes into the recording's events, or NO_ID. */
	uint32_t event; /* with ROUTE_BY_INSTRUCTION, this is `other` */
	uint32_t load_event;
	uint32_t store_event;
};

typedef VECTOR(struct stream) stream_vector;

static inline bool stream_feeds(const struct stream *stream, uint32_t event)
{
	return stream->event == event || stream->load_event == event ||
	       stream->store_event == event;
}

static inline bool stream_is_timer(const struct stream *stream)
{
	return stream->attr.type == PERF_TYPE_SOFTWARE &&
	       stream->attr.config <= PERF_COUNT_SW_TASK_CLOCK;
}

static inline bool stream_is_hardware(const struct stream *stream)
{
	uint32_t type = stream->attr.type;

	return type != PERF_TYPE_SOFTWARE && type != PERF_TYPE_TRACEPOINT &&
	       type != PERF_TYPE_BREAKPOINT;
}

/* Whether the hardware notes a sample's IP some time before the interrupt that reports it. */
static inline bool stream_is_precise(const struct stream *stream)
{
	return stream->is_ibs || (stream->attr.precise_ip && stream_is_hardware(stream));
}

/* The one whose periods add up to the CPU time that was sampled; or NULL. */
static inline const struct stream *streams_first_timer(const stream_vector *streams)
{
	vector_each(stream, streams)
		if (stream_is_timer(stream) && stream->attr.sample_period)
			return stream;
	return NULL;
}

static inline bool streams_want_addresses(const stream_vector *streams)
{
	vector_each(stream, streams)
		if (stream->attr.mmap_data || stream->routing == ROUTE_BY_INSTRUCTION)
			return true;
	return false;
}

static inline bool stream_unwinds(const struct stream *stream)
{
	return stream->attr.sample_type & PERF_SAMPLE_STACK_USER && !stream->copies_only_top;
}

static inline bool stream_has_stacks(const struct stream *stream)
{
	return stream->attr.sample_type & PERF_SAMPLE_CALLCHAIN || stream_unwinds(stream) ||
	       stream->has_stacks_in_payload;
}

/* As from perf record --call-graph lbr. */
static inline bool stream_has_lbr_stacks(const struct stream *stream)
{
	const struct perf_event_attr *attr = &stream->attr;

	return attr->sample_type & PERF_SAMPLE_BRANCH_STACK &&
	       attr->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK &&
	       attr->sample_type & PERF_SAMPLE_CALLCHAIN && !stream_unwinds(stream);
}

/* Samples a second on a busy CPU. For an event counted by period, that can only be a `guess`. */
static inline uint64_t stream_rate(const struct stream *stream, uint64_t guess)
{
	if (stream->attr.freq || !stream->attr.sample_period)
		return stream->attr.sample_freq;
	return stream_is_timer(stream) ? NS_PER_SECOND / stream->attr.sample_period : guess;
}
