/*
 * pipeline: the threads that resolve, compress and write, so that none of that holds up the
 * draining of the rings. Each lane is one such thread, with a resolver for the samples of some
 * CPUs.
 */
#pragma once

#include "common/resolver/resolver.h"
#include "format/output.h"
#include "record/capture/joint_writer.h"

enum {
	MOST_LANES = 32
};

struct pipeline_progress {
	struct resolver_counts counts;
	struct writing_progress written;
	uint64_t bytes_waiting;
	bool failed; /* pipeline_finish() will say why */
};

struct pipeline;

/* `series` may be zero, unless the file is to be switched. */
struct pipeline *pipeline_create(const struct output *output, struct file_series series);
void pipeline_destroy(struct pipeline *pipeline);
/* Supplies the sink. Writes the start of the file, which shows whether it can be written. */
struct error *pipeline_add_lane(struct pipeline *pipeline, struct resolver_setup setup);
size_t pipeline_lane_count(const struct pipeline *pipeline);

/* For what was there before the first record. Call them before pipeline_start(). */
void pipeline_add_thread(struct pipeline *pipeline, uint32_t pid, uint32_t tid, const char *comm);
void pipeline_add_mapping(struct pipeline *pipeline, const struct mapping_record *record);

/* A batch is written at the first round that comes `flush_after` nanoseconds after the last. */
struct error *pipeline_start(struct pipeline *pipeline, uint64_t flush_after);
/* Takes the memory of one round, a buffer for each lane, and leaves those empty. */
void pipeline_submit(struct pipeline *pipeline, byte_buffer *records, struct recorder_news news);
/* At the next round, writes all that is resolved, and then goes on in a new file if `switches`. */
void pipeline_ask_for_flush(struct pipeline *pipeline, bool switches);
/* As joint_writer_set_missed(). */
void pipeline_set_missed(struct pipeline *pipeline, struct missed_ticks missed);
struct pipeline_progress pipeline_progress(struct pipeline *pipeline);
/* Begins what pipeline_finish() waits for. Submit nothing afterwards. */
bool pipeline_ends_within(struct pipeline *pipeline, uint64_t nanoseconds);
/* Waits for all that was submitted, and ends the file. */
struct error *pipeline_finish(struct pipeline *pipeline);
