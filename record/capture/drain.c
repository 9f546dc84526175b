#include "record/capture/drain.h"

enum {
	SAMPLES_A_LANE = 200000, /* a second, which takes about a quarter of a core */
	STACK_COST = 5,		 /* of a sample with a stack, in plain ones */
	FEWEST_CPUS_A_LANE = 4,
};

size_t drain_lanes_needed(const struct counters *counters, size_t cpus)
{
	uint64_t work = 0;

	vector_each(stream, &counters->streams) {
		uint64_t rate = stream_rate(stream, DEFAULT_FREQUENCY);

		/* A wait may begin on one CPU and end on another. */
		if (stream->routing == ROUTE_WAITS)
			return 1;
		work += cpus * rate * (stream_has_stacks(stream) ? STACK_COST : 1);
	}
	return MAX(MIN(howmany(work, SAMPLES_A_LANE), MIN(cpus / FEWEST_CPUS_A_LANE, MOST_LANES)),
		   1);
}

static void share_side_band(struct drain *drain, size_t from, size_t start, size_t lanes)
{
	const byte_buffer *records = &drain->records[from];

	for (size_t at = start; at < records->count; at += record_header(records->at + at).size) {
		struct perf_event_header header = record_header(records->at + at);

		for (size_t lane = 0; header.type != PERF_RECORD_SAMPLE && lane < lanes; lane++)
			if (lane != from)
				buffer_append(&drain->records[lane], records->at + at, header.size);
	}
}

bool drain_rings(struct drain *drain)
{
	size_t lanes = pipeline_lane_count(drain->pipeline);
	size_t sampled = rings_count_sampled(drain->rings), dealt = 0;
	bool starting = false;

	for (size_t ring = 0; ring < drain->rings->all.count; ring++) {
		size_t lane =
			drain->rings->all.at[ring].only_tracks ? 0 : dealt++ * lanes / sampled;
		byte_buffer *records = &drain->records[lane];
		size_t start = records->count;

		rings_take(drain->rings, ring, records);
		if (records->count == start)
			continue;
		drain->bytes += records->count - start;
		starting |=
			held_files_scan(drain->held, records->at + start, records->count - start);
		if (lanes > 1)
			share_side_band(drain, lane, start, lanes);
	}
	return starting;
}

void drain_end_round(struct drain *drain, struct recorder_news news)
{
	size_t lanes = pipeline_lane_count(drain->pipeline), share = drain->bytes / lanes;

	pipeline_submit(drain->pipeline, drain->records, news);
	/* The next round will be much like this one, and a buffer that grows is copied. */
	for (size_t lane = 0; lane < lanes; lane++)
		vector_reserve(&drain->records[lane], share + share / 4);
	drain->bytes = 0;
}

void drain_free(struct drain *drain)
{
	for (size_t lane = 0; lane < MOST_LANES; lane++)
		vector_free(&drain->records[lane]);
}
